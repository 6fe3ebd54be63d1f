import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { HarnessError } from "../../../errors.ts";

/** The snapshot helper of the npm package agent-device. Its signing key is public, so only the hash identifies it. */
export const READER_APK = {
  packageName: "com.callstack.agentdevice.snapshothelper",
  version: "0.21.36",
  versionCode: 21036,
  sha256: "1cd408c9a561e62f82a92e6faee2180e340d7a9283190d38d33703c8897b8328",
  /** Below the build's output folder. */
  file: "reader/snapshot-helper.apk",
};

export const STOP_READER = `am force-stop ${READER_APK.packageName}`;

export async function readPinnedApk(path: string): Promise<Buffer> {
  const apk = await readFile(path);
  if (createHash("sha256").update(apk).digest("hex") === READER_APK.sha256) return apk;
  throw new HarnessError(`${path} is not the pinned resident reader. Install phone-harness again.`);
}
