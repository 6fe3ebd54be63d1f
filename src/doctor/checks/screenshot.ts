import { Core } from "../../core/core.ts";
import type { RunResult } from "../../core/types.ts";
import { packagePath } from "../../package-path.ts";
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
    return judge(await runOn(phone.id, script(residentReader.includes(phone.id))), phoneLabel(phone));
  },
};

async function runOn(phone: string, code: string): Promise<RunResult> {
  // An agent can write its workspace's agent_helpers.py, and nobody has approved that here. This folder has none.
  process.env.PH_AGENT_WORKSPACE = packagePath("src/doctor");
  const core = await Core.start({ client: "cli", singleUse: true });
  try {
    const caller = { standing: "person", label: "the doctor" } as const;
    return await (await core.admit({ code, phone, caller, timeoutSeconds: SCRIPT_SECONDS })).run();
  } finally {
    await core.close();
  }
}

function judge({ stdout, stderr, notes, screenshots: [taken], outcome }: RunResult, phone: string): Finding {
  const printed = (step: string): string | undefined => new RegExp(`^${step} ([\\w-]+)`, "m").exec(stdout)?.[1];
  const cause = notes[0] ?? stderr.trim().split("\n").at(-1);
  if (printed("state") === "locked" && !taken) {
    return { status: "warn", detail: `${phone} is locked.`, fix: "Unlock it and try again.", shareable: "locked" };
  }
  if (!taken) {
    // A blocked app in front is the owner's own rule at work.
    const status = cause?.startsWith("PermissionError") ? "warn" : "fail";
    const shareable = `none taken; state ${printed("state") ?? "unknown"}, outcome ${outcome}`;
    return { status, detail: `No screenshot of ${phone}. ${cause}`, shareable };
  }
  const read = printed("read");
  const figures = `${taken.bounds.w}x${taken.bounds.h}, screenshot ${printed("screenshot")} ms, read ${read ? `${read} ms` : "failed"}`;
  const detail = `${phone}: ${figures}. Saved as ${taken.path}${read ? "" : `\n${cause}`}`;
  return { status: read ? "pass" : "warn", detail, shareable: figures };
}
