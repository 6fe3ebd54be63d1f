import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../errors.ts";
import { RunMembers } from "./members.ts";
import { HAS_SUBREAPER, processTable } from "./table.ts";
import type { ProcessTable, RunTrace } from "./types.ts";

export const STOP_LIMIT_MS = 5000;

/** What stopping needs from the OS. */
export interface ProcessSystem {
  table: ProcessTable;
  /** A negative number names a group. */
  kill(pid: number): void;
  /** Absent where a run's root is a subreaper. */
  killTree?(pid: number): Promise<void>;
}

const thisSystem: ProcessSystem = { table: processTable, kill, ...(!HAS_SUBREAPER && { killTree }) };

/** Kills every process of a run, which may be another core's. True once none is left. */
export function stopRun(trace: RunTrace): Promise<boolean> {
  return stopMembers(new RunMembers(trace));
}

/** Kills and looks again until a table shows none of the run's processes, or the time is up. */
export async function stopMembers(run: RunMembers, limitMs = STOP_LIMIT_MS, system = thisSystem): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  for (let round = 0; ; round++) {
    // A table that cannot be read confirms nothing.
    const table = await system.table().catch(() => undefined);
    if (table) {
      const members = run.note(table);
      if (members.length === 0) return true;
      const root = members.find(({ pid, started }) => pid === run.trace.root.pid && started === run.trace.root.started);
      if (root && round === 0 && system.killTree) {
        await system.killTree(root.pid);
        continue;
      }
      // A subreaper goes last: while it lives, no orphan can slip out of the tree.
      const spared = !system.killTree && members.length > 1 ? root : undefined;
      for (const group of run.groups) if (group !== spared?.group) system.kill(-group);
      for (const member of members) if (member !== spared) system.kill(member.pid);
    }
    if (round > 0 && performance.now() >= deadline) return false;
    await sleep(Math.min(2 ** round, 100));
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    // Gone already, or not ours to kill. The next table tells which.
    if (!hasCode(error, "ESRCH", "EPERM")) throw error;
  }
}

async function killTree(pid: number): Promise<void> {
  const { default: treeKill } = await import("tree-kill");
  await new Promise((resolve) => treeKill(pid, "SIGKILL", resolve));
}
