import type { Check } from "./check.ts";
import { adb, adbVersions, usbPermissions } from "./checks/adb.ts";
import { autoRun, execTool, hostLimits, toolProfile } from "./checks/agents.ts";
import { blockedApps } from "./checks/blocked-apps.ts";
import { cloudSignIn } from "./checks/cloud.ts";
import { confinement, node, python, settings, stateFolderCheck, tesseract, uv } from "./checks/computer.ts";
import { accessibility, iphoneMirroring, screenRecording } from "./checks/macos.ts";
import { gatewayPath, openclaw, plugin } from "./checks/openclaw.ts";
import { phone, phones } from "./checks/phones.ts";
import { reader } from "./checks/reader.ts";
import { screenshot } from "./checks/screenshot.ts";

/** In the order of the report and of the fixes. A check comes after those that it needs. */
// biome-ignore format: one line for each subject
export const CHECKS: Check[] = [
  node, python, uv, tesseract, settings, stateFolderCheck, confinement,
  openclaw, plugin, gatewayPath, toolProfile, execTool, autoRun, hostLimits,
  accessibility, screenRecording, iphoneMirroring,
  cloudSignIn,
  adb, adbVersions, usbPermissions, phones, phone, reader, blockedApps,
  screenshot,
];

/** These checks and all that they need, in order. */
export function withNeeds(ids: string[]): Check[] {
  const wanted = new Set(ids);
  for (const { id, needs = [] } of CHECKS.toReversed()) if (wanted.has(id)) for (const need of needs) wanted.add(need);
  return CHECKS.filter(({ id }) => wanted.has(id));
}
