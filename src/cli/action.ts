import type { Command } from "commander";
import { say } from "../dialogue.ts";
import { HarnessError, hasCode, messageOf } from "../errors.ts";

export interface JsonOption {
  json?: boolean;
}

/** Exit status 2, where any other failure gives 1. */
export class UsageError extends HarnessError {}

export const exitCodeOf = (error: unknown): number => (error instanceof UsageError ? 2 : 1);

/** A commander action that loads its handler on demand and turns a failure into a message and an exit status. */
export function action<Args extends unknown[]>(
  load: () => Promise<(...args: Args) => Promise<void>>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    // A reader such as `head` may leave early.
    process.stdout.on("error", (error) => hasCode(error, "EPIPE") || say(messageOf(error)));
    try {
      await (await load())(...args);
    } catch (error) {
      // Anything but a HarnessError or a system call's failure is a bug, and its stack belongs in the report.
      const expected = error instanceof HarnessError || (error instanceof Error && "syscall" in error);
      say(expected || !(error instanceof Error) ? messageOf(error) : String(error.stack));
      if (this.opts().json) print({ json: true }, { error: messageOf(error) }, () => "");
      process.exitCode = exitCodeOf(error);
    }
  };
}

export function print({ json }: JsonOption, value: unknown, text: () => string): void {
  process.stdout.write(`${json ? JSON.stringify(value) : text().trimEnd()}\n`);
}

/** Aborts on Ctrl-C, a closed terminal or a request to terminate, so that a command can clean up before it exits. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => controller.abort());
  return controller.signal;
}

export function report(message: string, options: JsonOption): void {
  print(options, { message }, () => message);
}
