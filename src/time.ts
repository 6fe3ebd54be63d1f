import { setTimeout as sleep } from "node:timers/promises";
import { HarnessError } from "./errors.ts";

/** Runs `work`, but gives up on it, and tells it so through `cut`, once the limits are passed. */
export async function within<Result>(
  { seconds, signal }: { seconds: number; signal?: AbortSignal },
  work: (cut: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const cut = new AbortController();
  const abort = () => cut.abort(signal?.reason);
  const expire = () => cut.abort(new HarnessError(`no answer within ${seconds} s`, "TimeoutError"));
  const timer = Number.isFinite(seconds) ? setTimeout(expire, Math.min(seconds * 1000, 2 ** 31 - 1)) : undefined;
  signal?.addEventListener("abort", abort);
  try {
    return await new Promise((resolve, reject) => {
      cut.signal.addEventListener("abort", () => reject(cut.signal.reason));
      work(cut.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

export function isTimeout(error: unknown): boolean {
  return error instanceof HarnessError && error.pythonType === "TimeoutError";
}

export function settlesWithin(limitMs: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve, reject) => {
    // After a stall timers fire first, so what has happened meanwhile gets one more turn.
    const timer = setTimeout(() => setImmediate(resolve, false), limitMs);
    promise.then(() => resolve(true), reject).finally(() => clearTimeout(timer));
  });
}

/** Until `performance.now()` has reached `at`. A timer alone can fire a millisecond early. */
export async function sleepUntil(at: number): Promise<void> {
  while (performance.now() < at) await sleep(at - performance.now());
}

/** Looks at least once, and gives the first value that is `done`, or the last one when the time is up. */
export async function pollUntil<Value>(
  look: () => Value | Promise<Value>,
  done: (value: Value) => unknown,
  { limitMs, everyMs, signal }: { limitMs: number; everyMs: number; signal?: AbortSignal },
): Promise<Value> {
  const deadline = performance.now() + limitMs;
  for (;;) {
    const value = await look();
    if (done(value) || performance.now() > deadline) return value;
    await sleep(everyMs, undefined, { signal });
  }
}
