import { setTimeout as sleep } from "node:timers/promises";
import type { RunMembers } from "./members.ts";
import { processTable } from "./table.ts";

const INTERVAL_MS = 500;

const watched = new Set<RunMembers>();
let isLooping = false;

/** Notes the processes under a run until the returned function is called. All runs share one table. */
export function watch(run: RunMembers): () => void {
  watched.add(run);
  if (!isLooping) void loop();
  return () => watched.delete(run);
}

async function loop(): Promise<void> {
  isLooping = true;
  while (watched.size > 0) {
    await sleep(INTERVAL_MS, undefined, { ref: false });
    // A run that begins during the scan is not in this table.
    const runs = [...watched];
    const table = runs.length > 0 && (await processTable().catch(() => undefined));
    if (table) for (const run of runs) if (watched.has(run)) run.note(table, { byTag: false });
  }
  isLooping = false;
}
