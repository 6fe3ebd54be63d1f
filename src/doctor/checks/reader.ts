import { changeSettings } from "../../control/commands.ts";
import { HarnessError, messageOf } from "../../errors.ts";
import { installReader, probeReader, READER_EXPOSURE, removeReader } from "../../phone/android/resident/install.ts";
import { takeLease } from "../../phone/lease.ts";
import type { PhoneInfo } from "../../phone/phone.ts";
import { phoneLabel } from "../../phone/phones.ts";
import { readSettings } from "../../settings/settings.ts";
import { randomId } from "../../short-id.ts";
import { type Check, type Finding, irrelevant, pass, type Remedy } from "../check.ts";
import { commandLine } from "../commands.ts";
import { isLocalAndroid, type Scene, withScene } from "../scene.ts";

const GAIN =
  "With it, the screen is read in a fraction of the 2 to 4 seconds of stock commands, and any text can be typed.";
const LEASE_WAIT_MS = 10_000;

export const reader: Check = {
  id: "reader",
  needs: ["adb", "settings"],
  async run(scene) {
    if (scene.kind !== "android") return irrelevant("Only for Android.");
    const ready = await scene.readyAndroids();
    if (ready.length === 0) return irrelevant("No phone is ready.");
    return Promise.all(ready.map(async (phone) => ({ ...(await readerOn(phone, scene)), phone: phone.id })));
  },
};

/** Turns the reader off first, so that it stays off even if the phone cannot be reached or keeps the app. */
export async function removeReaderFrom(scene: Scene): Promise<string> {
  const phone = await scene.chosen();
  await setReader(scene, phone.id, false);
  if (!isLocalAndroid(phone) || phone.state !== "ready") {
    throw new HarnessError(
      `The resident reader is off for ${phoneLabel(phone)}. Its app can be uninstalled only from a ready phone on ` +
        "this computer's adb server.",
    );
  }
  await underLease(phone.id, () => removeReader(scene.adb.link(phone.id)));
  return `The resident reader is off for ${phoneLabel(phone)}, and its app is not on the phone.`;
}

async function readerOn(phone: PhoneInfo, { adb }: Scene): Promise<Finding> {
  const { installed, screenReader } = await probeReader(adb.link(phone.id));
  const removal = commandLine({ words: ["phone-harness", "doctor", "--remove-reader", "--phone", phone.id] });
  const obstacle =
    (screenReader && "a screen reader or a similar service is on") ||
    (installed === "foreign" && "the phone has another build of its app");
  if (!readSettings().residentReader.includes(phone.id)) {
    const leftover = installed === "missing" ? "" : `, but its app is installed. To remove it: ${removal}`;
    return { ...pass(`The resident reader is off${leftover}`, "off"), ...(!obstacle && { remedy: turnOn(phone) }) };
  }
  if (!obstacle) return pass(`The resident reader is on. To remove it: ${removal}`, "on");
  const detail = `The resident reader is on, but stock commands are used, because ${obstacle}.`;
  return { status: "warn", detail, fix: removal, shareable: `on, but ${obstacle}` };
}

function turnOn(phone: PhoneInfo): Remedy {
  const apply = (): Promise<void> =>
    withScene({}, async (scene) => {
      await underLease(phone.id, () => installReader(scene.adb.link(phone.id))).catch((error: unknown) => {
        throw new HarnessError(`The resident reader stays off: ${messageOf(error)}`);
      });
      await setReader(scene, phone.id, true);
    });
  return { plan: [READER_EXPOSURE, GAIN], question: `Turn it on for ${phoneLabel(phone)}?`, attended: true, apply };
}

async function setReader(scene: Scene, id: string, on: boolean): Promise<void> {
  if (readSettings().residentReader.includes(id) === on) return;
  await changeSettings(await scene.monitor(), (settings) => {
    settings.residentReader = [...settings.residentReader.filter((other) => other !== id), ...(on ? [id] : [])];
  });
}

async function underLease(phone: string, work: () => Promise<void>): Promise<void> {
  const { signal } = new AbortController();
  const lease = await takeLease({ phone, holder: "the doctor", runId: randomId(), signal, waitMs: LEASE_WAIT_MS });
  await work().finally(() => lease.release());
}
