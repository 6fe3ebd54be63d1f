import { readFile } from "node:fs/promises";
import { packagePath } from "../../package-path.ts";

/** agent-device's snapshot helper, in the release whose behaviour this folder imitates. */
export const READER = {
  package: "com.callstack.agentdevice.snapshothelper",
  runner: "com.callstack.agentdevice.snapshothelper/.SnapshotInstrumentation",
  versionCode: 21036,
  sha256: "1cd408c9a561e62f82a92e6faee2180e340d7a9283190d38d33703c8897b8328",
};

/** Clients check the installed file against their own, so it is the real one. */
export function readerApk(): Promise<Buffer> {
  return readFile(packagePath("dist/reader/snapshot-helper.apk"));
}
