import type { RunResult } from "../../contracts/request.ts";
import { failureOf, runErrand } from "../../core/errand.ts";
import { listLeases } from "../../phone/lease.ts";
import { phoneLabel } from "../../phone/phones.ts";
import { readSettings } from "../../settings/settings.ts";
import { type Check, type Finding, skip } from "../check.ts";

/** Room for a first fetch of the Phone Harness package. */
const SCRIPT_SECONDS = 180;

/** It prints step names and figures only, so that no screen text reaches the output or the history. */
const script = (reader: boolean): string => `import time
def timed(step, work):
    start = time.perf_counter()
    work()
    print(step, round((time.perf_counter() - start) * 1000))
print("state", connection_state())
ensure_device()
timed("screenshot", screenshot)
${reader ? "screen(); wait(0)  # the first read also starts the reader\n" : ""}timed("read", screen)
`;

export const screenshot: Check = {
  id: "screenshot",
  needs: ["python", "uv", "settings", "state-folder", "phone", "accessibility", "screen-recording", "iphone-mirroring"],
  seconds: SCRIPT_SECONDS + 30,
  vital: true,
  async run(scene): Promise<Finding> {
    const phone = await scene.chosen().catch(() => undefined);
    if (!phone) return skip("No phone is chosen: attach one, or name one with --phone.");
    const { paused, residentReader } = readSettings();
    if (paused) return skip("Scripts are paused.");
    const lease = listLeases().find(({ id }) => id === phone.id);
    if (lease) {
      const detail = `Could not check: ${lease.holder} holds ${phoneLabel(phone)}.`;
      return { status: "warn", detail, fix: "Try again when `phone-harness status` shows it free.", shareable: "busy" };
    }
    const code = script(residentReader.includes(phone.id));
    const result = await runErrand({ label: "the doctor", code, phone: phone.id, timeoutSeconds: SCRIPT_SECONDS });
    return judge(result, phoneLabel(phone));
  },
};

function judge(result: RunResult, phone: string): Finding {
  const { stdout, outcome } = result;
  const [taken] = result.screenshots;
  const printed = (step: string): string | undefined => new RegExp(`^${step} ([\\w-]+)`, "m").exec(stdout)?.[1];
  const cause = failureOf(result);
  if (printed("state") === "locked" && !taken) {
    return { status: "warn", detail: `${phone} is locked.`, fix: "Unlock it and try again.", shareable: "locked" };
  }
  if (!taken) {
    // A blocked app in front is the owner's own rule at work.
    const status = cause.startsWith("PermissionError") ? "warn" : "fail";
    const shareable = `none taken; state ${printed("state") ?? "unknown"}, outcome ${outcome}`;
    return { status, detail: `No screenshot of ${phone}. ${cause}`, shareable };
  }
  const read = printed("read");
  const figures = `${taken.bounds.w}x${taken.bounds.h}, screenshot ${printed("screenshot")} ms, read ${read ? `${read} ms` : "failed"}`;
  const detail = `${phone}: ${figures}. Saved as ${taken.path}${read ? "" : `\n${cause}`}`;
  return { status: read ? "pass" : "warn", detail, shareable: figures };
}
