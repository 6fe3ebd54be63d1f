import type { Outcome } from "../contracts/request.ts";
import type { Decision } from "../contracts/state.ts";
import type { ScriptEnd } from "../script/types.ts";
import { MAX_SCREENSHOTS } from "./screenshots.ts";

// What a result tells its reader about how the run went.

export const NOTES = {
  revoked: "The script did not run: what allowed it was revoked while it waited for the phone. Send it again to ask.",
  paused:
    "The owner paused scripts to use the phone, so the screen may have changed. " +
    "A paused script is held at its next action while its timeout runs on.",
  stopUnconfirmed:
    "The stop could not be confirmed: a process or a phone operation may still be running. " +
    "The phone stays reserved until it is.",
  tooManyScreenshots: `A script may save ${MAX_SCREENSHOTS} screenshots. Take the rest in another script.`,
  stopped(cause: "timed-out" | "killed" | "cancelled", timeoutSeconds: number, end: ScriptEnd | undefined): string {
    if (cause === "timed-out") return `The script timed out after ${timeoutSeconds} s and was stopped.`;
    const what = cause === "killed" ? "The owner killed the script" : "The script was cancelled";
    return end ? `${what}. What it had done on the phone stays done.` : `${what} before it started.`;
  },
};

export function refusalOf({ answer, by }: Decision): [Outcome, string] {
  if (answer === "deny") return ["denied", `The owner denied the script (${by}), so it did not run. Do not retry it.`];
  if (answer === "expired") return ["expired", "Nobody answered within five minutes, so the script did not run."];
  return ["cancelled", "The request was cancelled before anyone approved it, so the script did not run."];
}
