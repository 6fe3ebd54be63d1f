import { HarnessError } from "../errors.ts";

export const DEFAULT_TIMEOUT_SECONDS = 300;
export const MAX_TIMEOUT_SECONDS = 1800;

export function checkTimeout(seconds = DEFAULT_TIMEOUT_SECONDS): number {
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new HarnessError(
    `The timeout must be a number of seconds above 0 and at most ${MAX_TIMEOUT_SECONDS}. ` +
      "Split longer work into several scripts.",
  );
}
