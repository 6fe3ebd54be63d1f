import type { EventEmitter } from "node:events";
import { readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod/mini";
import type { HistoryEntry } from "../contracts/state.ts";
import { identify } from "../processes/identity.ts";
import { configFolder, stateFolder } from "../settings/folders.ts";
import { discard, drafterOf, filesIn, readJsonOrNothing, writeJson } from "../settings/json-file.ts";
import type { CoreEvents } from "./protocol.ts";

// One file for each request, named so that the files sort by time. Writers never share one.

const HISTORY_DAYS = 7;
const HISTORY_ENTRIES = 10_000;
export const SCREENSHOT_FOLDER_PREFIX = "phone-harness-shots-";
const PRUNE_MS = 60_000;

/** Enough of the shape to tell a damaged file from an entry. */
const storedSchema = z.looseObject({
  version: z.literal(1),
  id: z.string(),
  who: z.string(),
  phone: z.string(),
  code: z.string(),
  output: z.string(),
  outcome: z.string(),
  askedAt: z.number(),
  calls: z.array(z.looseObject({ name: z.string(), args: z.string() })),
  screenshots: z.array(z.looseObject({ path: z.string() })),
  notes: z.array(z.string()),
});

const historyFolder = (): string => join(stateFolder(), "history");

export function keepHistory(events: EventEmitter<CoreEvents>): void {
  let prunedAt = 0;
  events.on("record", (entry) => {
    writeJson(join(historyFolder(), `${entry.askedAt}-${entry.id}.json`), { version: 1, ...entry }, { fsync: false });
    if (Date.now() - prunedAt < PRUNE_MS) return;
    prunedAt = Date.now();
    setImmediate(() => Promise.allSettled([pruneHistory(), ...[stateFolder(), configFolder()].map(pruneDrafts)]));
  });
}

/** Newest first. An entry whose run is still going reads as `interrupted`, as it would after a crash. */
export function readHistory({ limit = HISTORY_ENTRIES, id = "" } = {}): { entries: HistoryEntry[]; damaged: string[] } {
  const paths = filesIn(historyFolder(), `${id && `-${id}`}.json`)
    .slice(-limit)
    .reverse();
  const read = paths.map((path) => ({ path, entry: readEntry(path) }));
  return {
    entries: read.flatMap(({ entry }) => entry ?? []),
    damaged: read.flatMap(({ path, entry }) => (entry ? [] : path)),
  };
}

/** Deletes the entries past the retention, and their screenshots. */
export async function pruneHistory(): Promise<void> {
  const paths = filesIn(historyFolder());
  const cutoff = Date.now() - HISTORY_DAYS * 24 * 3_600_000;
  const expired = paths.filter(
    (path, index) => index < paths.length - HISTORY_ENTRIES || Number.parseInt(basename(path), 10) < cutoff,
  );
  for (const path of expired) {
    const folder = dirname(readEntry(path)?.screenshots[0]?.path ?? "");
    if (basename(folder).startsWith(SCREENSHOT_FOLDER_PREFIX)) await rm(folder, { recursive: true, force: true });
    await rm(path, { force: true });
  }
}

/** Deletes what processes were writing when they were killed. */
async function pruneDrafts(folder: string): Promise<void> {
  for (const { parentPath, name } of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const pid = drafterOf(name);
    if (pid && !(await identify(pid))) discard(join(parentPath, name));
  }
}

function readEntry(path: string): HistoryEntry | undefined {
  const stored = readJsonOrNothing(path);
  return storedSchema.safeParse(stored).success ? (stored as HistoryEntry) : undefined;
}
