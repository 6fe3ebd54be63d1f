import { readdirSync, readFileSync } from "node:fs";
import { hasCode } from "../errors.ts";
import { tagIn } from "./tag.ts";
import type { ProcessRow } from "./types.ts";

let bootId: string | undefined;

/** Synchronous reads: /proc is in memory, and the quicker the scan, the less can change during it. */
export async function linuxProcesses(pid?: number): Promise<ProcessRow[]> {
  const pids = pid === undefined ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [pid];
  return pids.flatMap((each) => readRow(each) ?? []);
}

function readRow(pid: number): ProcessRow | undefined {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return undefined;
  // The name, in brackets, may itself hold brackets and spaces. The fields after it are listed in proc_pid_stat(5).
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, parent, group] = fields;
  // A process whose main thread has ended shows as a zombie while its other threads run on.
  if ((state === "Z" || state === "X") && Number(fields[17]) <= 1) return undefined;
  bootId ??= readProc("sys/kernel/random/boot_id").trim();
  return {
    pid,
    started: `${bootId}/${fields[19]}`,
    parent: Number(parent),
    group: Number(group),
    tag: () => tagIn(readProc(`${pid}/environ`)),
  };
}

/** Empty for a process that has gone, or that is not ours to read. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return "";
    throw error;
  }
}
