import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { HarnessError, hasCode, messageOf } from "../errors.ts";

/** The parsed file, or undefined when there is none. */
export function readJson(path: string): unknown {
  try {
    // TextDecoder drops a byte order mark.
    return JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw new HarnessError(`Cannot read ${path}: ${messageOf(error)}. Mend the file or move it away.`);
  }
}

/** Replaces the file atomically, readable by this user alone. */
export function writeJson(path: string, value: unknown, { fsync = true } = {}): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, fsync });
  } catch (error) {
    throw unwritable(path, error);
  }
}

export function unwritable(path: string, error: unknown): HarnessError {
  return new HarnessError(
    `Cannot write ${path}: ${messageOf(error)}. Free some space, fix the folder's permissions, ` +
      "or set PHONE_HARNESS_HOME to a writable folder.",
  );
}
