import { HarnessError, messageOf } from "../../errors.ts";
import type { Call } from "./call.ts";
import { SYSTEM_UI } from "./display.ts";
import { LinkError } from "./link.ts";
import { TextRefused } from "./resident/reader.ts";
import type { ReaderRequest } from "./resident/session.ts";
import { excerpt, type ShellResult, shell } from "./shell.ts";
import { UNLOCKED } from "./window-state.ts";

/** One input, in the form of each route. */
export interface Input {
  stock: string;
  /** For a phone whose `input` does not know the command in `stock`. */
  olderStock?: string;
  resident?: ReaderRequest;
  /** How long the phone takes to perform it. */
  seconds?: number;
  /** How soon its effect shows, if sooner than a tap's. */
  reactionMs?: number;
}

type Outcome = Pick<ShellResult, "output" | "exitCode">;

const INPUT_SECONDS = 30;
const PASSED = "guard-passed";

/** Sends an input once, and never to a lock screen. The stock route is taken only if the reader surely did nothing. */
export async function inject(call: Call, { stock, olderStock, resident, seconds, reactionMs }: Input): Promise<void> {
  if (resident && !call.screen.crowded && (await injectResident(call, resident, reactionMs))) return;
  await call.screen.noteBaseline(call.signal);
  const { output, exitCode } = await call.screen.acting(() => runUnlocked(call, stock, seconds), reactionMs);
  if (exitCode === 0 && !/Exception|^Error/m.test(output)) return;
  if (olderStock && output.includes("Unknown command")) return inject(call, { stock: olderStock, seconds });
  const advice = output.includes("INJECT_EVENTS")
    ? 'Turn on "USB debugging (Security settings)" in its developer options.'
    : "Part of it may have arrived: look at the screen before repeating it.";
  throw new HarnessError(`The phone refused the input (${excerpt(output)}). ${advice}`);
}

/** False if the reader is off, or did not act. */
export async function injectResident(call: Call, input: ReaderRequest, reactionMs?: number): Promise<boolean> {
  const { display, reader, screen, signal } = call;
  if (!reader.usable) return false;
  await Promise.all([display.ready(signal), reader.start()]);
  await screen.noteBaseline(signal);
  const focus = await reader.read("focus");
  if (!focus) return false;
  if ((focus.headers.focusedPackage ?? SYSTEM_UI) === SYSTEM_UI) await display.ready(signal, { fresh: true });
  return screen.acting(() => reader.inject(input, signal).catch((error) => unknownOutcome(error, signal)), reactionMs);
}

/** Runs a command that acts on the screen, with the lock check in the same round trip. */
export async function runUnlocked(call: Call, command: string, seconds = 0): Promise<Outcome> {
  const { display, signal } = call;
  if (!(await display.ready(signal)).guardable) {
    await display.ready(signal, { fresh: true });
    return runOnce(call, command, seconds);
  }
  const outcome = await runGuarded(call, command, seconds);
  if (outcome) return outcome;
  await display.ready(signal, { fresh: true });
  throw new HarnessError("The phone could not confirm that it is unlocked, so nothing was sent. Retry.");
}

/** As `runUnlocked`, for a command that a dark screen does not hinder: the screen is turned on while it runs. */
export async function runUnlockedAtOnce(call: Call, command: string): Promise<Outcome> {
  const [ran, ready] = await Promise.allSettled([runGuarded(call, command, 0), call.display.ready(call.signal)]);
  if (ran.status === "rejected") throw ran.reason;
  if (ready.status === "fulfilled") return ran.value ?? runUnlocked(call, command);
  if (!ran.value || call.signal.aborted) throw ready.reason;
  throw new HarnessError(`It was sent, so look at the screen before repeating it. ${messageOf(ready.reason)}`);
}

/** Undefined if the phone did not say that it is unlocked, and so ran nothing. */
async function runGuarded(call: Call, command: string, seconds: number): Promise<Outcome | undefined> {
  const { output, exitCode } = await runOnce(call, `${UNLOCKED} && echo ${PASSED} && ${command}`, seconds);
  return output.includes(PASSED) ? { output: output.replace(PASSED, ""), exitCode } : undefined;
}

function runOnce({ reader, signal }: Call, line: string, seconds: number): Promise<Outcome> {
  return shell(reader.shells, line, { signal, finish: true, seconds: INPUT_SECONDS + seconds }).catch((error) =>
    error instanceof LinkError && error.sent ? unknownOutcome(error, signal) : Promise.reject(error),
  );
}

function unknownOutcome(error: unknown, signal: AbortSignal): never {
  if (error instanceof TextRefused || (signal.aborted && error === signal.reason)) throw error;
  throw new HarnessError(
    `${messageOf(error)} It is unknown whether the input arrived, and it was not sent again: ` +
      "look at the screen before repeating it.",
  );
}
