import { createReadStream } from "node:fs";
import { HarnessError, hasCode, messageOf } from "../errors.ts";
import { MAX_SCRIPT_BYTES } from "../gate/inspect/source.ts";
import { UsageError } from "./action.ts";

/** The script in a file or on standard input. Reading stops soon after the size limit, which the gate then reports. */
export async function readScript(file: string | undefined): Promise<string> {
  if (file === undefined && process.stdin.isTTY) {
    throw new UsageError("Name a script's file, or pipe one in. `phone-harness --help` lists the other commands.");
  }
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === undefined || file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_SCRIPT_BYTES * 2) return Buffer.concat(chunks).toString();
    }
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw new UsageError(`Cannot read ${file}: ${messageOf(error)}.`);
    // A bare word in the place of a command is taken for a script's name.
    const orElse = process.argv[2] === file ? " or command. `phone-harness --help` lists those" : ". Check its path";
    throw new UsageError(`Cannot read ${file}: there is no such file${orElse}.`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new HarnessError("The script is not UTF-8 text (it may be UTF-16 or Windows-1252). Save it as UTF-8.");
  }
}
