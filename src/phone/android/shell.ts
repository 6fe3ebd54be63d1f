import { AdbShellProtocolId } from "@yume-chan/adb";
import { visibleLine } from "../../visible-text.ts";
import { converse, exchange, type Limits, type Link } from "./link.ts";

export interface ShellResult {
  stdout: Buffer;
  stderr: string;
  /** Both streams as text, since Android's tools do not agree on where errors go. */
  output: string;
  exitCode: number;
}

export const SHELL_SERVICE = "shell,v2,raw:";

const USUAL_SECONDS = 20;
const FRAME_HEADER = 5;
const CLOSE_STDIN = Uint8Array.of(AdbShellProtocolId.CloseStdin, 0, 0, 0, 0);

/**
 * Runs a command line on the phone. The v2 protocol without a terminal is safe for binary output, and its exit frame
 * is the only proof that the output is whole.
 */
export function shell(
  link: Link,
  command: string,
  { closeStdin, ...limits }: Partial<Limits> & { closeStdin?: boolean } = {},
): Promise<ShellResult> {
  return converse(link, SHELL_SERVICE + command, { seconds: USUAL_SECONDS, ...limits }, async (socket) =>
    parseFrames(await exchange(socket, closeStdin ? CLOSE_STDIN : undefined)),
  );
}

/** All of a command's input, in one frame: adbd passes on none of a frame that is cut short. */
export function wholeInput(text: string): Uint8Array {
  const header = Buffer.of(AdbShellProtocolId.Stdin, 0, 0, 0, 0);
  header.writeUInt32LE(Buffer.byteLength(text), 1);
  return Buffer.concat([header, Buffer.from(text), CLOSE_STDIN]);
}

/** A phone's complaint, short and safe enough to quote in a message. */
export function excerpt(output: string): string {
  return visibleLine(output.trim().replace(/\s+/g, " ").slice(0, 300)) || "no output";
}

export function parseFrames(bytes: Buffer): ShellResult {
  const out: Buffer[] = [];
  const err: Buffer[] = [];
  for (let at = 0; at + FRAME_HEADER <= bytes.length; ) {
    const id = bytes[at];
    const end = at + FRAME_HEADER + bytes.readUInt32LE(at + 1);
    const data = bytes.subarray(at + FRAME_HEADER, end);
    if (id === AdbShellProtocolId.Stdout) out.push(data);
    if (id === AdbShellProtocolId.Stderr) err.push(data);
    if (id === AdbShellProtocolId.Exit && data[0] !== undefined) {
      const stdout = Buffer.concat(out);
      const stderr = Buffer.concat(err).toString();
      return {
        stdout,
        stderr,
        exitCode: data[0],
        get output() {
          return stdout.toString() + stderr;
        },
      };
    }
    at = end;
  }
  throw new Error("the connection closed before the command ended");
}
