import { HarnessError, messageOf } from "../errors.ts";
import { isTimeout, within } from "../time.ts";
import { type Check, type Finding, type Result, skip } from "./check.ts";
import type { Scene } from "./scene.ts";

const DEADLINE_SECONDS = 45;
const SLOW_MS = 5000;

export interface Progress {
  /** Called in the checks' own order, as soon as each one's turn has come. */
  found?(result: Result): void;
  slow?(check: string): void;
}

/** Runs the checks all at once, each after those that it needs. `earlier` holds the results of an earlier stage. */
export async function examine(
  checks: Check[],
  scene: Scene,
  progress: Progress = {},
  earlier: Result[] = [],
): Promise<Result[]> {
  const running = new Map<string, Promise<Result[]>>();
  for (const check of checks) {
    const needed = (check.needs ?? []).map((id) => running.get(id) ?? earlier.filter((result) => result.check === id));
    running.set(
      check.id,
      Promise.all(needed).then((results) => resultsOf(check, scene, results.flat())),
    );
  }
  const results: Result[] = [];
  for (const [id, pending] of running) {
    const timer = setTimeout(() => progress.slow?.(id), SLOW_MS);
    for (const result of await pending.finally(() => clearTimeout(timer))) {
      results.push(result);
      progress.found?.(result);
    }
  }
  return results;
}

async function resultsOf(check: Check, scene: Scene, needed: Result[]): Promise<Result[]> {
  const blocker = needed.map((result) => (result.status === "fail" ? result.id : result.blockedBy)).find(Boolean);
  const findings = blocker ? [skip(`Needs ${blocker} first.`)] : await findingsOf(check, scene);
  return findings.map((finding) => ({
    ...finding,
    id: finding.phone ? `${check.id}:${finding.phone}` : check.id,
    check: check.id,
    blockedBy: blocker,
  }));
}

async function findingsOf({ run, vital, seconds = DEADLINE_SECONDS }: Check, scene: Scene): Promise<Finding[]> {
  try {
    return [await within({ seconds }, () => run(scene))].flat();
  } catch (error) {
    const status = vital ? "fail" : "warn";
    if (error instanceof HarnessError && !isTimeout(error)) return [{ status, detail: error.message }];
    const shareable = isTimeout(error) ? "the check timed out" : "the check crashed";
    return [{ status, detail: `Could not check: ${messageOf(error)}`, shareable }];
  }
}
