import { holders } from "../control/commands.ts";
import type { Monitor } from "../control/monitor.ts";
import { failureOf, runErrand } from "../core/errand.ts";
import { HarnessError } from "../errors.ts";
import { withPhones } from "./phone-list.ts";

/** Takes a screenshot for the owner and returns its path: through the run that holds the phone, else as a script. */
export async function freshScreenshot(monitor: Monitor, wanted: string | undefined): Promise<string> {
  const { leases, paused } = monitor.state();
  const heldBy = (phone: string | undefined) => leases.find(({ id }) => id === phone)?.runId;
  const phone = heldBy(wanted) ? wanted : (await withPhones((phones) => phones.choose(wanted))).id;
  const runId = heldBy(phone);
  if (runId && phone) {
    const [link] = holders(monitor, "runs", runId);
    await link?.request({ type: "screenshot", id: runId, phone });
    const taken = link?.snapshot?.runs.find(({ id }) => id === runId)?.screenshots.at(-1);
    if (taken) return taken.path;
  }
  if (paused) throw new HarnessError("Scripts are paused, and so are screenshots. Resume first.");
  const result = await runErrand({ label: "the owner's screenshot", code: "screenshot()", phone, timeoutSeconds: 60 });
  const [screenshot] = result.screenshots;
  if (!screenshot) throw new HarnessError(failureOf(result));
  return screenshot.path;
}
