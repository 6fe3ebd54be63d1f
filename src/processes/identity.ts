import { processTable } from "./table.ts";
import type { ProcessId, ProcessRow, ProcessTable } from "./types.ts";

export async function identify(pid: number): Promise<ProcessId | undefined> {
  const [row] = await processTable(pid);
  return row && { pid, started: row.started };
}

export async function isAlive({ pid, started }: ProcessId): Promise<boolean> {
  return (await identify(pid))?.started === started;
}

/** Whether the process, an ancestor or its group's leader is part of any run. One that has vanished may have been. */
export async function belongsToRun(pid: number, table: ProcessTable = processTable): Promise<boolean> {
  const rows = new Map((await table()).map((row) => [row.pid, row]));
  const lineage = new Set<ProcessRow>();
  for (let row = rows.get(pid); row && !lineage.has(row); row = rows.get(row.parent)) lineage.add(row);

  const eldest = [...lineage].at(-1);
  if (!eldest || [...lineage].some((row) => row.tag() || rows.get(row.group)?.tag())) return true;
  if (eldest.parent === 0) return false;
  // The line breaks off. Either the parent is hidden from this user, or it exited during the scan to cover the trail.
  const [again] = await table(eldest.pid);
  return again?.parent !== eldest.parent;
}
