import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { visibleText } from "./visible-text.ts";

const POLL_MS = 500;

/** On standard error, which leaves standard output to the result. */
export function say(text: string): void {
  process.stderr.write(`${visibleText(text)}\n`);
}

/** The next line that the person types. The terminal does the editing, so Ctrl-C ends the command as it does anywhere. */
export async function ask(question: string, signal?: AbortSignal): Promise<string> {
  process.stderr.write(question);
  if (process.stdin.readableEnded) return "";
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return value.trim();
}

export async function agrees(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N] `));
}

/** Says what is awaited whenever that changes, until `awaited` gives nothing or the person presses Enter. */
export async function watch(awaited: () => Promise<string | undefined>): Promise<void> {
  const over = new AbortController();
  const enter = ask("Watching. Press Enter to stop waiting.\n", over.signal).then(() => over.abort());
  try {
    for (let said = ""; !over.signal.aborted; await Promise.race([sleep(POLL_MS), enter])) {
      const now = await awaited();
      if (now === undefined) return;
      if (now !== said) say(`  ${now}`);
      said = now;
    }
  } finally {
    over.abort();
    await enter;
  }
}
