import { closest } from "fastest-levenshtein";
import { listPackages } from "../../phone/android/packages.ts";
import { isPackageId } from "../../phone/app-id.ts";
import { readSettings } from "../../settings/settings.ts";
import { type Check, type Finding, irrelevant, pass } from "../check.ts";

/** A mistyped package blocks nothing, and to a script it looks like an app that is on another phone. */
export const blockedApps: Check = {
  id: "blocked-apps",
  needs: ["adb", "settings"],
  async run(scene) {
    const blocked = readSettings()
      .blockedApps.map((entry) => entry.trim())
      .filter(isPackageId);
    const phones = blocked.length > 0 ? await scene.readyAndroids() : [];
    if (phones.length === 0) return irrelevant("No package is blocked, or no Android is ready.");
    const { signal } = new AbortController();
    return Promise.all(
      phones.map(async ({ id }) => {
        const installed = await listPackages({ link: scene.adb.link(id), signal }, true);
        return { ...compare(blocked, installed), phone: id };
      }),
    );
  },
};

function compare(blocked: string[], installed: string[]): Finding {
  const known = new Set(installed.map((id) => id.toLowerCase()));
  const missing = blocked.filter((id) => !known.has(id.toLowerCase()));
  if (missing.length === 0) return pass("Every blocked package is on this phone");
  const named = missing.map((id) => `${id} (nearest: ${closest(id, installed)})`).join(", ");
  return {
    status: "warn",
    detail: `Not on this phone, so blocking nothing here: ${named}.`,
    fix: "If one is mistyped, correct it with `phone-harness config set blockedApps ID,ID`.",
  };
}
