import { tagIn } from "./tag.ts";
import type { ProcessRow } from "./types.ts";

export const PS_COLUMNS = "pid=,ppid=,pgid=,stat=,lstart=,command=";
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4})(.*)$/;

export async function macProcesses(pid?: number): Promise<ProcessRow[]> {
  const { execa } = await import("execa");
  // -E appends the environment to the command. The locale and zone are fixed so that start times compare equal.
  const { stdout } = await execa("/bin/ps", ["-axwwE", "-o", PS_COLUMNS], {
    env: { LC_ALL: "C", TZ: "UTC" },
    timeout: 10_000,
  });
  return parsePs(stdout).filter((row) => pid === undefined || row.pid === pid);
}

export function parsePs(listing: string): ProcessRow[] {
  const rows = listing.split("\n").flatMap((line) => {
    const [, pid, parent, group, state, started, command = ""] = ROW.exec(line) ?? [];
    if (!started || state?.startsWith("Z")) return [];
    return { pid: Number(pid), started, parent: Number(parent), group: Number(group), tag: () => tagIn(command) };
  });
  // An empty table would confirm any stop.
  if (rows.length === 0) throw new Error("ps listed no processes");
  return rows;
}
