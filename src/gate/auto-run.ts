import type { Toggle } from "../contracts/state.ts";
import type { Settings } from "../settings/settings.ts";
import { isYes } from "../words.ts";

export const AUTO_RUN_VARIABLE = "PHONE_HARNESS_CLASSIFIER_AUTO_RUN";

/** Auto-run as it stands: the variable, else the setting. A host that keeps the setting names it in `hostSource`. */
export function autoRunToggle(settings: Settings, hostSource?: string): Toggle {
  const detail = "Scripts judged phone-only run without asking. They can still tap and type anything on the phone.";
  const variable = process.env[AUTO_RUN_VARIABLE]?.trim();
  if (variable) {
    const fixed = `${AUTO_RUN_VARIABLE} fixes it. Unset that and restart to change it.`;
    return { value: isYes(variable), source: AUTO_RUN_VARIABLE, fixed, detail };
  }
  const value = settings.classifierAutoRun;
  if (hostSource) return { value, source: hostSource, detail };
  const scope = "This setting is for MCP and the demo: a Gateway has its own.";
  return { value, source: value ? "settings.json" : "default", detail: `${detail} ${scope}` };
}
