import { setTimeout as sleep } from "node:timers/promises";
import { RunMembers } from "../processes/members.ts";
import { STOP_LIMIT_MS, stopMembers } from "../processes/stop.ts";
import { HAS_SUBREAPER } from "../processes/table.ts";
import { watch } from "../processes/watch.ts";
import { settlesWithin } from "../time.ts";
import { serveCalls } from "./calls.ts";
import { OUTPUT_LIMIT_BYTES, STDERR_LIMIT_BYTES } from "./limits.ts";
import { capture, KeptOutput } from "./output.ts";
import { KILLED, type ScriptProcess } from "./script-process.ts";
import type { ScriptEnd, ScriptJob } from "./types.ts";

const SUPERVISOR_LIMIT_MS = 500;
const DRAIN_LIMIT_MS = 1000;
const RETRY_MS = 1000;

/** Takes a script from its start to the moment when all that it started has stopped. */
export async function runScript(python: ScriptProcess, job: ScriptJob): Promise<ScriptEnd> {
  const trace = await python.trace;
  try {
    job.onStart(trace);
  } catch (error) {
    await python.discard();
    throw error;
  }
  if (!job.signal.aborted) python.send({ code: job.code, agentHelpers: job.agentHelpers ?? null });

  const stdout = new KeptOutput(OUTPUT_LIMIT_BYTES);
  const stderr = new KeptOutput(STDERR_LIMIT_BYTES, 0);
  capture(python.stdout, stdout, (text) => job.onOutput("stdout", text));
  capture(python.stderr, stderr, (text) => job.onOutput("stderr", text));
  let isOver = false;
  void serveCalls(python.calls, job.call, () => isOver || job.signal.aborted);
  const members = new RunMembers(trace, process.platform === "win32" ? [] : [trace.root.pid]);
  const stopWatching = job.confined ? undefined : watch(members);

  const exitCode = await endOrAbort(python, job.signal);
  isOver = true;
  stopWatching?.();

  // Output that is still open after the stop is held by a process that got away.
  const stopConfirmed = (await stop(python, members, job)) && (await settlesWithin(DRAIN_LIMIT_MS, python.drained));
  python.calls.destroy();
  python.lifeline.destroy();
  return {
    exitCode,
    stdout: stdout.text(),
    stderr: stderr.text(),
    stopConfirmed,
    stopped: stopConfirmed ? Promise.resolve() : keepStopping(python, members),
  };
}

function endOrAbort(python: ScriptProcess, signal: AbortSignal): Promise<number> {
  return new Promise((resolve) => {
    const onAbort = (): void => resolve(KILLED);
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
    void python.ended.then(resolve).then(() => signal.removeEventListener("abort", onAbort));
  });
}

async function stop(python: ScriptProcess, members: RunMembers, job: ScriptJob): Promise<boolean> {
  // Without a subreaper the script must live until the table is read, or its children would drop out of the tree.
  if (!HAS_SUBREAPER && !job.confined) return stopMembers(members);

  if (python.leftNothing && !job.signal.aborted) return true;

  const deadline = performance.now() + STOP_LIMIT_MS;
  python.lifeline.end();
  // The supervisor exits with 0 only when the kernel has told it that no descendant is left.
  const isClear = (await settlesWithin(SUPERVISOR_LIMIT_MS, python.exited)) && (await python.exited) === 0;
  return (isClear && !job.signal.aborted) || stopMembers(members, deadline - performance.now());
}

async function keepStopping(python: ScriptProcess, members: RunMembers): Promise<void> {
  python.keepNodeAlive(false);
  for (const pipe of [python.stdout, python.stderr]) pipe.removeAllListeners("data").resume();
  do await sleep(RETRY_MS, undefined, { ref: false });
  while (!((await stopMembers(members, 0)) && python.stdout.closed && python.stderr.closed));
}
