import { HarnessError } from "../../errors.ts";
import type { Call } from "./call.ts";
import { excerpt, shell } from "./shell.ts";

export const LAUNCHER_INTENT = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER";

type Asker = Pick<Call, "link" | "signal">;

export async function listPackages(call: Asker, includeSystem: boolean): Promise<string[]> {
  const output = await askPackageManager(call, "pm list packages", includeSystem ? "" : "-3");
  return (output.match(/(?<=^package:)[\w.]+(?=\r?$)/gm) ?? []).sort();
}

/** The activities that have a launcher icon, by package. The first opens the app itself. */
export async function listLaunchers(call: Call): Promise<Map<string, string[]>> {
  return parseLaunchers(await askPackageManager(call, "cmd package query-activities --brief", LAUNCHER_INTENT));
}

export async function homePackage(call: Call): Promise<string> {
  const intent = "-a android.intent.action.MAIN -c android.intent.category.HOME";
  return parseComponents(await askPackageManager(call, "cmd package resolve-activity --brief", intent))[0]?.id ?? "";
}

export function parseLaunchers(output: string): Map<string, string[]> {
  const launchers = new Map<string, string[]>();
  // Libraries add launcher activities of their own, such as debugging tools, so the app's own come first.
  const components = parseComponents(output).sort((a, b) => Number(b.own) - Number(a.own));
  for (const { id, component } of components) launchers.set(id, [...(launchers.get(id) ?? []), component]);
  return launchers;
}

export function parseComponents(output: string): { id: string; component: string; own: boolean }[] {
  return [...output.matchAll(/^[ \t]*([\w.]+)\/([\p{L}\w.$]+)\r?$/gmu)].map(([, id = "", activity = ""]) => ({
    id,
    component: `${id}/${activity}`,
    own: activity.startsWith(".") || activity.startsWith(id.split(".", 2).join(".")),
  }));
}

/** A work profile or Secure Folder makes some phones refuse a question that names no user. */
export async function askPackageManager({ link, signal }: Asker, command: string, rest: string): Promise<string> {
  let complaint = "";
  for (const user of ["", "--user 0"]) {
    const { output, stdout, exitCode } = await shell(link, [command, user, rest].filter(Boolean).join(" "), { signal });
    if (exitCode === 0 && !/Exception[: ]|^Error/m.test(output)) return stdout.toString();
    complaint = output;
  }
  throw new HarnessError(
    `The phone would not list its apps (${excerpt(complaint)}). If it is starting up, wait and retry.`,
  );
}
