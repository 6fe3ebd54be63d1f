import { existsSync } from "node:fs";
import { say, watch } from "../../dialogue.ts";
import { type Check, type Finding, irrelevant, pass, type Remedy } from "../check.ts";
import { byRunning, commandLine, runCommand } from "../commands.ts";
import { probe } from "../probe.ts";
import { type Scene, withScene } from "../scene.ts";

const MIRRORING = "/System/Applications/iPhone Mirroring.app";
const NOT_NEEDED = irrelevant("Only for iPhone Mirroring on a Mac.");

interface Permission {
  key: "accessibility" | "screenRecording";
  /** The pane's title, and its anchor in a settings link. */
  pane: string;
  anchor: string;
  afterwards: string;
}

const mirrors = ({ kind }: Scene): boolean => process.platform === "darwin" && kind === "ios";

export const accessibility = permissionCheck("accessibility", {
  key: "accessibility",
  pane: "Accessibility",
  anchor: "Privacy_Accessibility",
  afterwards: "It applies at once.",
});

export const screenRecording = permissionCheck("screen-recording", {
  key: "screenRecording",
  pane: "Screen & System Audio Recording",
  anchor: "Privacy_ScreenCapture",
  afterwards: "It applies once that app has restarted.",
});

export const iphoneMirroring: Check = {
  id: "iphone-mirroring",
  async run(scene) {
    if (!mirrors(scene)) return NOT_NEEDED;
    if (!existsSync(MIRRORING)) {
      const fix = "Update to macOS 15 or newer.";
      return { status: "fail", detail: "This Mac has no iPhone Mirroring.", fix, shareable: "missing" };
    }
    if ((await probe("ps", ["-Ao", "comm="])).includes(MIRRORING)) return pass("iPhone Mirroring is running");
    const detail = "iPhone Mirroring is not running. It must have been paired once, and the iPhone be near and locked.";
    return { status: "warn", detail, shareable: "not running", ...byRunning([{ words: ["open", MIRRORING] }], true) };
  },
};

function permissionCheck(id: string, permission: Permission): Check {
  return {
    id,
    needs: ["python"],
    async run(scene): Promise<Finding> {
      if (!mirrors(scene)) return NOT_NEEDED;
      const { mac } = await scene.host();
      if (!mac) return { status: "warn", detail: "Could not check, because the Gateway finds no Python." };
      const app = appOf(mac.program);
      const role = (await scene.gateway())
        ? "which runs the Gateway"
        : "which runs this terminal (no Gateway is running)";
      if (mac[permission.key]) return pass(`${app}, ${role}, has ${permission.pane}`);
      const fix =
        `In System Settings > Privacy & Security > ${permission.pane}, turn on ${app}, or add it with +. ` +
        permission.afterwards;
      return {
        status: "fail",
        detail: `${app}, ${role}, lacks ${permission.pane}.`,
        fix,
        remedy: grant(permission, fix),
      };
    },
  };
}

function grant({ key, anchor }: Permission, steps: string): Remedy {
  const open = { words: ["open", `x-apple.systempreferences:com.apple.preference.security?${anchor}`] };
  return {
    plan: [commandLine(open)],
    question: "Open that pane, and wait for the grant?",
    attended: true,
    async apply() {
      await runCommand(open);
      say(steps);
      // A new scene each time, because the Gateway may restart meanwhile.
      const granted = () => withScene({}, async (scene) => (await scene.host()).mac?.[key]);
      await watch(async () => ((await granted()) ? undefined : "Not granted yet."));
    },
  };
}

/** The innermost bundle, as the privacy panes list it; a service that launchd starts is listed as its executable. */
const appOf = (program: string): string => /^.*\.app(?=\/)/.exec(program)?.[0] ?? program;
