import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { chosenSession } from "../../phone/bridge/cloud-state.ts";
import { adbProgram } from "../../settings/package-files.ts";
import { adbPrograms, adbVersion, serverProtocol } from "../adb-programs.ts";
import { type Check, type Finding, irrelevant, pass } from "../check.ts";
import { byRunning, type Command } from "../commands.ts";
import { onPath } from "../host-facts.ts";
import { byInstalling } from "../packages.ts";
import type { Scene } from "../scene.ts";

/** uaccess must be set before rule 73 acts on it. */
const RULES_FILE = "/etc/udev/rules.d/51-phone-harness.rules";
/** Matches adb's USB interface, whoever made the phone. The group serves a Gateway that has no desktop session. */
const RULE = 'SUBSYSTEM=="usb", ENV{ID_USB_INTERFACES}=="*:ff4201:*", MODE="0660", GROUP="plugdev", TAG+="uaccess"';
const NOT_NEEDED = irrelevant("This kind of phone needs no adb.");

export const usesAdb = ({ kind }: Scene): boolean =>
  kind === "android" || (kind === "cloud" && chosenSession()?.kind === "cloud-android");

export const adb: Check = {
  id: "adb",
  vital: true,
  async run(scene): Promise<Finding> {
    if (!usesAdb(scene)) return NOT_NEEDED;
    const path = onPath(adbProgram());
    const serving = (await serverProtocol()) !== undefined;
    if (path) {
      const { release } = await adbVersion(path);
      return pass(`adb ${release} at ${path}`, release);
    }
    const named = process.env.PHONE_HARNESS_ADB;
    const cause = named ? `PHONE_HARNESS_ADB is "${named}", which is not a program.` : "adb is not on PATH.";
    return {
      status: serving ? "warn" : "fail",
      detail: `${cause} ${serving ? "Scripts work only until the running adb server stops." : "Android needs adb."}`,
      shareable: "missing",
      ...(named ? { fix: "Correct PHONE_HARNESS_ADB, or unset it." } : byInstalling("adb")),
    };
  },
};

export const adbVersions: Check = {
  id: "adb-versions",
  needs: ["adb"],
  async run(scene) {
    if (!usesAdb(scene)) return NOT_NEEDED;
    const programs = adbPrograms().map(async (name) => ({ name, protocol: (await adbVersion(name)).protocol }));
    const all = [...(await Promise.all(programs)), { name: "the running server", protocol: await serverProtocol() }];
    const known = all.filter(({ protocol }) => protocol !== undefined);
    const listing = known.map(({ name, protocol }) => `${name} is 1.0.${protocol}`).join(", ");
    const protocols = [...new Set(known.map(({ protocol }) => protocol))];
    if (protocols.length <= 1) return pass(listing);
    return {
      status: "warn",
      detail: `Versions of adb clash: ${listing}. Each stops the other's server, which cuts a running script off.`,
      fix: "Remove or update the older one. Then, while nothing uses a phone, run `adb kill-server`.",
      shareable: `protocols ${protocols.join(", ")}`,
    };
  },
};

export const usbPermissions: Check = {
  id: "usb-permissions",
  needs: ["adb", "settings"],
  async run(scene) {
    if (process.platform !== "linux" || scene.kind !== "android") return irrelevant("Only for Android on Linux.");
    const { phones } = await scene.listing();
    const refused = phones.filter(({ state }) => state === "no-permissions").map(({ id }) => id);
    if (refused.length === 0) return pass("No attached phone is closed to this user");
    const status = phones.some(({ state }) => state === "ready") ? "warn" : "fail";
    const detail = `This user may not open the USB device of ${refused.join(", ")}.`;
    if (!existsSync(RULES_FILE)) return { status, detail, ...byRunning(udevCommands()) };
    const fix =
      "The udev rule is in place. Plug the phone in again. If that fails, log in anew and run `adb kill-server`.";
    return { status, detail, fix };
  },
};

function udevCommands(): Command[] {
  return [
    { words: ["groupadd", "--force", "--system", "plugdev"] },
    { words: ["usermod", "--append", "--groups", "plugdev", userInfo().username] },
    { words: ["tee", RULES_FILE], input: RULE },
    { words: ["udevadm", "control", "--reload-rules"] },
    { words: ["udevadm", "trigger", "--subsystem-match=usb"] },
  ].map((command) => ({ ...command, asRoot: true }));
}
