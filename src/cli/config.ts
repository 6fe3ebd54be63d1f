import type { ToggleName } from "../contracts/state.ts";
import { changeSettings, obey } from "../control/commands.ts";
import { agrees, say } from "../dialogue.ts";
import { HarnessError, messageOf } from "../errors.ts";
import { allSettings, assign, flag, plainKey } from "../settings/keys.ts";
import { readSettings, type Settings } from "../settings/settings.ts";
import { visibleLine } from "../visible-text.ts";
import { type JsonOption, print, report, UsageError } from "./action.ts";
import { withMonitor } from "./with-monitor.ts";

const isToggle = (key: string): key is ToggleName => key === "telemetry" || key === "classifierAutoRun";

export async function get(key: string | undefined, options: JsonOption): Promise<void> {
  const stored = allSettings(readSettings());
  // A toggle can be overridden, or kept by a Gateway: show the value in force.
  const { telemetry, classifierAutoRun } = await withMonitor((monitor) => monitor.state().settings);
  const values: Record<string, unknown> = {
    ...stored,
    telemetry: telemetry.value,
    classifierAutoRun: classifierAutoRun.value,
  };
  if (key === undefined) {
    const lines = Object.entries(values).map(([name, value]) => visibleLine(`${name} = ${value}`));
    return print(options, values, () => lines.join("\n"));
  }
  if (!Object.hasOwn(values, key)) asUsage(() => plainKey(key));
  print(options, values[key], () => visibleLine(String(values[key])));
}

export async function set(key: string, text: string, options: JsonOption & { yes?: boolean }): Promise<void> {
  const before = readSettings();
  const after = structuredClone(before);
  asUsage(() => assign(after, key, text));
  if (after.residentReader.some((phone) => !before.residentReader.includes(phone))) await consentToReader(options.yes);
  await store(key, text, options);
}

export async function unset(key: string, options: JsonOption): Promise<void> {
  const settings = readSettings();
  asUsage(() => assign(settings, key, undefined));
  await store(key, undefined, options);
}

async function store(key: string, text: string | undefined, options: JsonOption): Promise<void> {
  const message = await withMonitor(async (monitor) => {
    if (isToggle(key)) return obey(monitor, { type: "toggle", name: key, value: flag(text ?? "false") }, "command");
    await changeSettings(monitor, (settings: Settings) => assign(settings, key, text));
    return visibleLine(`${key} = ${allSettings(readSettings())[key] ?? ""}`);
  });
  report(message, options);
}

async function consentToReader(yes: boolean | undefined): Promise<void> {
  const { READER_EXPOSURE } = await import("../phone/android/resident/install.ts");
  say(READER_EXPOSURE);
  if (yes || (process.stdin.isTTY && (await agrees("Turn the resident reader on?")))) return;
  throw new HarnessError("The resident reader stays off. To accept without being asked, add --yes.");
}

function asUsage(check: () => unknown): void {
  try {
    check();
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}
