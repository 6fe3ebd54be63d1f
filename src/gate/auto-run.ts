import type { HostAutoRun } from "../contracts/request.ts";
import type { Toggle } from "../contracts/state.ts";
import type { Settings } from "../settings/settings.ts";
import { isYes } from "../words.ts";

export const AUTO_RUN_VARIABLE = "PHONE_HARNESS_CLASSIFIER_AUTO_RUN";

/** Auto-run as it stands: the variable, else the host's setting, else ours. */
export function autoRunToggle(settings: Settings, host?: HostAutoRun): Toggle {
  const detail = "Scripts judged phone-only run without asking. They can still tap and type anything on the phone.";
  const variable = process.env[AUTO_RUN_VARIABLE]?.trim();
  if (variable) {
    const fixed = `${AUTO_RUN_VARIABLE} fixes it. Unset that and restart to change it.`;
    return { value: isYes(variable), source: AUTO_RUN_VARIABLE, fixed, detail };
  }
  if (host) return { value: host.get(), source: host.source, detail };
  const value = settings.classifierAutoRun;
  const scope = "This setting is for MCP and the demo: a Gateway has its own.";
  return { value, source: value ? "settings.json" : "default", detail: `${detail} ${scope}` };
}
