import { HarnessError } from "../../errors.ts";
import { isAddress } from "../../phone/android/adb-address.ts";
import { notReadyMessage } from "../../phone/android/device-list.ts";
import { shell } from "../../phone/android/shell.ts";
import type { PhoneInfo } from "../../phone/phone.ts";
import { NoPhone, phoneLabel } from "../../phone/phones.ts";
import { attachPhone, awaitPhone, connectTo } from "../attach-android.ts";
import { type Check, type Finding, irrelevant, pass } from "../check.ts";
import { isLocalAndroid, type Scene } from "../scene.ts";

/** The phone that a script would get. */
export const phone: Check = {
  id: "phone",
  needs: ["adb", "settings"],
  vital: true,
  async run(scene): Promise<Finding> {
    try {
      const chosen = await scene.chosen();
      return chosen.state === "ready" ? pass(`Scripts get ${phoneLabel(chosen)}`, chosen.kind) : notReady(chosen);
    } catch (error) {
      if (error instanceof HarnessError && scene.kind === "android") return noAndroid(error, scene);
      if (!(error instanceof NoPhone)) throw error;
      const fix = "phone-harness cloud start (a cloud Android bills by the minute)";
      return { status: "warn", detail: error.message, fix, shareable: "none" };
    }
  },
};

/** Each phone that adb or STF lists. */
export const phones: Check = {
  id: "phones",
  needs: ["adb", "settings"],
  async run(scene) {
    if (scene.kind !== "android") return irrelevant("Only for Android.");
    const { phones: listed, problems } = await scene.listing();
    const androids = listed.filter(({ kind }) => kind === "android" || kind === "stf");
    const findings = await Promise.all(
      androids.map(async (one) => ({ ...(await stateOf(one, scene)), phone: one.id })),
    );
    const unlisted: Finding[] = problems.length > 0 ? [{ status: "warn", detail: problems.join(" ") }] : [];
    return findings.length + unlisted.length > 0 ? [...unlisted, ...findings] : irrelevant("None is attached.");
  },
};

async function stateOf(one: PhoneInfo, { adb }: Scene): Promise<Finding> {
  if (one.state !== "ready") return { ...notReady(one), status: "warn", remedy: undefined };
  if (!isLocalAndroid(one)) return pass(`${phoneLabel(one)} is ready`, one.kind);
  const { output } = await shell(adb.link(one.id), "getprop ro.build.version.release");
  const android = `Android ${/^[\d.]+/.exec(output)?.[0] ?? "of unknown version"}`;
  return pass(`${phoneLabel(one)} is ready, with ${android}`, `${one.model}, ${android}`);
}

function notReady(one: PhoneInfo): Finding {
  const { id, state } = one;
  const finding = { status: "fail", detail: `${phoneLabel(one)} is not ready: ${state}.`, shareable: state } as const;
  if (one.kind !== "android") return finding;
  if (state === "no-permissions") return { ...finding, fix: "See usb-permissions." };
  const remedy = state === "offline" && isAddress(id) ? connectTo(id) : awaitPhone(id);
  return { ...finding, fix: notReadyMessage(id, state), ...(isLocalAndroid(one) && { remedy }) };
}

async function noAndroid(error: HarnessError, scene: Scene): Promise<Finding> {
  const missing = { status: "fail", shareable: "none" } as const;
  if (error instanceof NoPhone) {
    const fix =
      "Turn on USB debugging and plug it in. On a terminal, `phone-harness doctor android` walks you through it.";
    return { ...missing, detail: "No phone is attached.", fix, remedy: attachPhone };
  }
  const wanted = scene.subject.phone ?? process.env.ANDROID_SERIAL;
  if (wanted && isAddress(wanted)) {
    const detail = `adb is not connected to ${wanted}.`;
    return { ...missing, detail, fix: `adb connect ${wanted}`, remedy: connectTo(wanted) };
  }
  const ready = (await scene.listing()).phones.filter((one) => isLocalAndroid(one) && one.state === "ready");
  // A script that names its phone still runs.
  if (!wanted && ready.length > 1) return { status: "warn", detail: error.message, shareable: "several" };
  return { ...missing, detail: error.message };
}
