import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { packagePath } from "../../../package-path.ts";
import { READER_APK, readPinnedApk } from "./apk.ts";

/** For the build: puts the reader's APK, checked against its pin, and its licence into `outdir`. */
export async function copyReaderApk(outdir: string): Promise<void> {
  const source = packagePath("node_modules/agent-device");
  const name = `agent-device-android-snapshot-helper-${READER_APK.version}.apk`;
  const apk = await readPinnedApk(join(source, "android/snapshot-helper/dist", name));
  const target = join(outdir, READER_APK.file);
  await mkdir(dirname(target), { recursive: true });
  await writeFile(target, apk);
  await copyFile(join(source, "LICENSE"), join(dirname(target), "LICENSE"));
}
