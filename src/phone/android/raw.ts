import { HarnessError } from "../../errors.ts";
import { isTimeout } from "../../time.ts";
import type { Call } from "./call.ts";
import { LinkError } from "./link.ts";
import { excerpt, shell } from "./shell.ts";

/** The adb server gives a request's length in four hex digits. */
const LONGEST_COMMAND = 65_000;

/** A script's own shell command: its standard output, or an error for a status other than 0. */
export async function runRaw(
  { display, link, reader, screen, signal }: Call,
  command: string,
  seconds: number,
): Promise<Buffer> {
  // With no command adbd would open an interactive shell, and it ends a command at the first NUL.
  if (!command.trim() || command.includes("\0") || Buffer.byteLength(command) > LONGEST_COMMAND) {
    throw new HarnessError(`Give a command of 1 to ${LONGEST_COMMAND} bytes, with no NUL in it.`, "ValueError");
  }
  // Android admits one automation client at a time.
  if (/\buiautomator\b|\bam instrument\b/.test(command)) await reader.stop();
  display.forget();
  const { stdout, stderr, exitCode } = await screen
    .acting(() => shell(link, command, { signal, seconds, closeStdin: true }))
    .catch((error) => {
      if (!(error instanceof LinkError && error.sent)) throw error;
      const cause = isTimeout(error) ? `The command did not end within ${seconds} s and was cut off.` : error.message;
      throw new HarnessError(`${cause} It is unknown how much of it ran, and it was not sent again.`, error.pythonType);
    });
  if (exitCode === 0) return stdout;
  throw new HarnessError(`The command ended with status ${exitCode}: ${excerpt(stderr || stdout.toString())}`);
}
