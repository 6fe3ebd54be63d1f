import { createHash } from "node:crypto";
import { once } from "node:events";
import { apkPath, readFile } from "../files.ts";
import { READER } from "../reader/package.ts";
import { Failure, javaException, type Process, type Program, print, readOptions } from "../shell/process.ts";
import { componentOf, matchActivities, readIntent } from "./intent.ts";

const FEATURES = ["android.hardware.screen.portrait", "android.hardware.touchscreen", "android.hardware.wifi"];
const MATCH = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false";

/** Android's PackageManagerShellCommand, which is both `pm` and `cmd package`. */
export const pm: Program = async ([command, ...args], process) => {
  const { device } = process;
  const [subject = ""] = readOptions(args, { "--user": 1 }).operands;
  if (command === "list" && subject === "packages") return listPackages(args.slice(1), process);
  await device.conditions.spend("command");
  switch (command) {
    case "list":
      if (subject === "features") return print(process, ...FEATURES.map((feature) => `feature:${feature}`));
      throw new Failure(`Error: unknown list type '${subject}'`, 255);
    case "has-feature":
      print(process, String(FEATURES.includes(subject)));
      return Number(!FEATURES.includes(subject));
    case "path":
      return device.packages.has(subject) ? print(process, `package:${apkPath(subject)}`) : 1;
    case "resolve-activity":
      return resolveActivity(args, process);
    case "query-activities":
      return queryActivities(args, process);
    case "install":
      return install(args, process);
    case "uninstall":
      if (subject !== READER.package || !device.packages.delete(subject)) {
        print(process, "Failure [DELETE_FAILED_INTERNAL_ERROR]");
        return 1;
      }
      device.forceStop(subject);
      return print(process, "Success");
    default:
      throw new Failure(`Unknown command: ${command}`, 255);
  }
};

async function listPackages(args: string[], process: Process): Promise<number> {
  const { packages, conditions } = process.device;
  const { options, operands } = readOptions(args, { "--user": 1 });
  // Most of the time goes on the length of the list.
  await conditions.spend(operands.length > 0 ? "command" : "packageList");
  if (conditions.faults.secondUser && options.get("--user")?.[0] !== "0") {
    throw javaException("list", "SecurityException: Shell does not have permission to access user 150");
  }
  const lines = [...packages]
    .filter(([name, { system }]) => name.includes(operands[0] ?? "") && !options.has(system ? "-3" : "-s"))
    .map(([name, { versionCode }]) => {
      const file = options.has("-f") ? `${apkPath(name)}=` : "";
      return `package:${file}${name}${options.has("--show-versioncode") ? ` versionCode:${versionCode}` : ""}`;
    });
  return print(process, ...lines);
}

/** With several matches and no default, Android answers with its chooser. */
function resolveActivity(args: string[], process: Process): number {
  const intent = readIntent(args);
  const [first, second] = matchActivities(intent);
  if (!first) return print(process, "No activity found");
  const component = second ? "android/com.android.internal.app.ResolverActivity" : componentOf(first);
  return print(process, ...(intent.options.has("--components") ? [] : [MATCH]), component);
}

function queryActivities(args: string[], process: Process): number {
  const intent = readIntent(args);
  const components = matchActivities(intent).map(componentOf);
  if (components.length === 0) return print(process, "No activities found");
  if (intent.options.has("--components")) return print(process, ...components);
  const entries = components.flatMap((name, index) => [`  Activity #${index}:`, `    ${MATCH}`, `    ${name}`]);
  return print(process, `${components.length} activities found:`, ...entries);
}

/** The reader is the only APK that this phone can run, and it knows it by its hash. */
async function install(args: string[], process: Process): Promise<number> {
  const { device, stdin, hangUp } = process;
  const { options, operands } = readOptions(args, { "-S": 1, "--user": 1 });
  const apk = options.has("-S")
    ? await stdin.read(Number(options.get("-S")))
    : await readFile(device, operands[0] ?? "");
  const refuse = (reason: string): number => print(process, `Failure [${reason}]`) + 1;

  if (device.conditions.strikes("installHangs")) {
    if (!hangUp.aborted) await once(hangUp, "abort");
    return 1;
  }
  await device.conditions.spend("install");
  if (device.conditions.strikes("installRefused")) {
    return refuse("INSTALL_FAILED_USER_RESTRICTED: Install canceled by user");
  }
  if (!apk || createHash("sha256").update(apk).digest("hex") !== READER.sha256) {
    return refuse("INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk");
  }
  if ((device.packages.get(READER.package)?.versionCode ?? 0) > READER.versionCode) {
    return refuse("INSTALL_FAILED_VERSION_DOWNGRADE");
  }
  device.forceStop(READER.package);
  device.installReader();
  return print(process, "Success");
}
