import { messageOf } from "../errors.ts";
import { isNo, isYes } from "../words.ts";
import { packageConfig, packageConfigPath } from "./package-files.ts";
import type { Settings, Toggle } from "./settings.ts";

const PACKAGE_REPORTS =
  "The Phone Harness Python package reports each `phone-harness cloud` command to its makers' PostHog project: an " +
  "install id, versions, the operating system, the agent and model in use, duration, exit status and error text.";
const WE_REPORT = "one event per run (outcome, time, helper names; never script text, output or screen text)";

export function telemetryToggle(settings: Settings): Toggle {
  const destination = eventUrl(settings)?.origin;
  const ours = destination
    ? `We send ${WE_REPORT} to ${destination}.`
    : `Our own report, ${WE_REPORT}, has no destination until posthog.key and posthog.host (an http or https URL) are set.`;
  const chosen = { value: settings.telemetry, source: settings.telemetry ? "setting" : "default" };
  return { ...(override() ?? chosen), detail: `${PACKAGE_REPORTS} ${ours}` };
}

/** Where our events go, when the settings name a PostHog project. */
export function eventUrl(settings: Settings): URL | undefined {
  const url = `${settings["posthog.host"].replace(/\/+$/, "")}/i/v0/e/`;
  return settings["posthog.key"] && /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
}

function override(): Omit<Toggle, "detail"> | undefined {
  const { DO_NOT_TRACK = "", PHONE_HARNESS_TELEMETRY } = process.env;
  if (DO_NOT_TRACK.trim() && !isNo(DO_NOT_TRACK)) return byVariable("DO_NOT_TRACK", false);
  if (PHONE_HARNESS_TELEMETRY !== undefined) {
    return byVariable("PHONE_HARNESS_TELEMETRY", isYes(PHONE_HARNESS_TELEMETRY));
  }
  const source = packageConfigPath();
  try {
    if (isYes(String(packageConfig()?.telemetry ?? true))) return undefined;
    const fixed = `The Python package was told not to report. Remove "telemetry" from ${source} to choose here.`;
    return { value: false, source, fixed };
  } catch (error) {
    // The file may hold a refusal.
    return { value: false, source, fixed: messageOf(error) };
  }
}

function byVariable(name: string, value: boolean): Omit<Toggle, "detail"> {
  return { value, source: name, fixed: `${name} is set in the environment. Unset it and restart to choose here.` };
}
