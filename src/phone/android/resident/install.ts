import { escapeArg } from "@yume-chan/adb";
import { HarnessError } from "../../../errors.ts";
import { packagePath } from "../../../package-path.ts";
import { isTimeout } from "../../../time.ts";
import { converse, exchange, type Link } from "../link.ts";
import { excerpt, shell } from "../shell.ts";
import { READER_APK, readPinnedApk } from "./apk.ts";

/** What the owner is told before turning the reader on. */
export const READER_EXPOSURE =
  `The resident reader installs a 37 KB app (${READER_APK.packageName}) on the phone. It runs while scripts do and ` +
  "for 15 seconds after. In that time any app on the phone that has network access can read the screen and tap " +
  "through it, and accessibility services such as password managers are paused. It cannot be reached over Wi-Fi.";

export interface ReaderProbe {
  /** `foreign` is a newer or an altered build, which is neither run nor replaced. */
  installed: "missing" | "older" | "pinned" | "foreign";
  /** Whether someone relies on a service that the reader would pause. */
  screenReader: boolean;
}

const { packageName } = READER_APK;
const ASSISTIVE_SERVICE =
  /talkback|screenreader|talkman|tback|soundback|braille|voiceaccess|switchaccess|universalswitch/i;
/** Before this, its copy cannot be checked, and it reports a field's hint as the field's text. */
const OLDEST_SDK = 26;
/** Some phones ask their owner first. */
const INSTALL_SECONDS = 20;

export async function probeReader(link: Link): Promise<ReaderProbe> {
  const [packages, services] = await Promise.all([
    shell(link, `cmd package list packages -f --show-versioncode --user 0 ${packageName}`),
    shell(link, "settings get secure enabled_accessibility_services"),
  ]);
  const screenReader = ASSISTIVE_SERVICE.test(services.output);
  const [, path, code] = new RegExp(`^package:(.+)=${packageName} versionCode:(\\d+)`, "m").exec(packages.output) ?? [];
  if (!path) return { installed: "missing", screenReader };
  if (Number(code) < READER_APK.versionCode) return { installed: "older", screenReader };
  if (Number(code) > READER_APK.versionCode) return { installed: "foreign", screenReader };
  const { output } = await shell(link, `sha256sum ${escapeArg(path)}`);
  return { installed: output.startsWith(READER_APK.sha256) ? "pinned" : "foreign", screenReader };
}

/** Android itself refuses to put it over a newer version. */
export async function installReader(link: Link): Promise<void> {
  const { output } = await shell(link, "getprop ro.build.version.sdk");
  if (Number(output) < OLDEST_SDK) throw new HarnessError("it needs Android 8 or newer");
  const apk = await readPinnedApk(packagePath(`dist/${READER_APK.file}`));
  const service = `exec:cmd package install -r -S ${apk.length}`;
  const answer = await converse(link, service, { seconds: INSTALL_SECONDS }, (socket) => exchange(socket, apk)).then(
    String,
    (error) => (isTimeout(error) ? "no answer" : Promise.reject(error)),
  );
  if (/^Success/m.test(answer)) return;
  throw new HarnessError(
    `the phone refused to install it (${excerpt(answer)}); allow installing over USB in its developer options`,
  );
}

/** Uninstalling also stops it. */
export async function removeReader(link: Link): Promise<void> {
  if ((await probeReader(link)).installed === "missing") return;
  const { output } = await shell(link, `pm uninstall ${packageName}`);
  if (/^Success/m.test(output)) return;
  throw new HarnessError(
    `The phone kept the resident reader (${excerpt(output)}). Uninstall it in Settings, under Apps.`,
  );
}
