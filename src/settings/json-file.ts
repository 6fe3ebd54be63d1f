import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type * as z from "zod/mini";
import { HarnessError, hasCode, messageOf } from "../errors.ts";
import { describeIssue } from "../validate.ts";

/** The parsed file, or undefined when there is none. */
export function readJson(path: string): unknown {
  try {
    const bytes = readFileSync(path);
    if (bytes[0] === 0xff && bytes[1] === 0xfe) throw new Error("it is saved as UTF-16, and must be UTF-8");
    // TextDecoder drops a byte order mark.
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw new HarnessError(`Cannot read ${path}: ${messageOf(error)}. Mend the file or move it away.`);
  }
}

/** For records that can be passed over: one that is gone or damaged gives undefined. */
export function readJsonOrNothing(path: string): unknown {
  try {
    return readJson(path);
  } catch {
    return undefined;
  }
}

/** The paths in a folder that may not exist yet, sorted. The default ending leaves out half-written files. */
export function filesIn(folder: string, ending = ".json"): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => name.endsWith(ending) && !name.startsWith("."))
    .sort()
    .map((name) => join(folder, name));
}

/** Replaces the file atomically, readable by this user alone. */
export function writeJson(path: string, value: unknown, { fsync = true } = {}): void {
  // Not write-file-atomic: when the disk fills up half way, it puts the first half in the file's place.
  const target = existsSync(path) ? realpathSync.native(path) : path;
  const draft = `${target}.${process.pid}.draft`;
  try {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: fsync });
    renameSync(draft, target);
  } catch (error) {
    discard(draft);
    throw unwritable(path, error);
  }
}

/** The process that is writing this file, if it is a draft of `writeJson`. */
export const drafterOf = (path: string): number | undefined => Number(/\.(\d+)\.draft$/.exec(path)?.[1]) || undefined;

/** For a file that does no harm if it stays, as it must on a read-only disk. */
export function discard(path: string): void {
  try {
    rmSync(path);
  } catch {}
}

export function unwritable(path: string, error: unknown): HarnessError {
  return new HarnessError(
    `Cannot write ${path}: ${messageOf(error)}. Free some space, fix the folder's permissions, ` +
      "or set PHONE_HARNESS_HOME to a writable folder.",
  );
}

/** A JSON file's content, or undefined when there is no file. */
export function readChecked<Content>(path: string, schema: z.ZodMiniType<Content>): Content | undefined {
  let stored: unknown;
  try {
    stored = readJson(path);
  } catch {
    // A JSON error quotes the text around the fault, which may be a credential.
    throw new HarnessError(`Cannot read ${path} as JSON. Mend the file or its permissions, or move it away.`);
  }
  if (stored === undefined) return undefined;
  const parsed = schema.safeParse(stored);
  if (parsed.success) return parsed.data;
  throw new HarnessError(`Cannot use ${path}: ${describeIssue(parsed.error)}. Mend the file or move it away.`);
}
