import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { AUTO_RUN_SETTING, PLUGIN_ID } from "../src/contracts/openclaw.ts";
import type { HostAutoRun } from "../src/contracts/request.ts";
import { HarnessError } from "../src/errors.ts";
import { AUTO_RUN_VARIABLE, autoRunToggle } from "../src/gate/auto-run.ts";
import { defaultSettings } from "../src/settings/settings.ts";
import { pollUntil } from "../src/time.ts";

const APPLYING = { limitMs: 30_000, everyMs: 50 };

/** Auto-run lives in OpenClaw's own configuration, where its security audit looks. */
export function hostAutoRun(api: OpenClawPluginApi): HostAutoRun {
  let turningOff = 0;
  return {
    source: AUTO_RUN_SETTING,
    // A write takes seconds to apply, and no script may slip through after the owner has said stop.
    get: () => turningOff === 0 && autoRunSetting(api),
    async set(value) {
      if (value) return writeAutoRun(api, true);
      turningOff++;
      await writeAutoRun(api, false).finally(() => turningOff--);
    },
  };
}

async function writeAutoRun(api: OpenClawPluginApi, value: boolean): Promise<void> {
  await api.runtime.config.mutateConfigFile({
    afterWrite: { mode: "auto" },
    mutate(config) {
      config.plugins ??= {};
      config.plugins.entries ??= {};
      const entry = config.plugins.entries[PLUGIN_ID];
      config.plugins.entries[PLUGIN_ID] = { ...entry, config: { ...entry?.config, classifierAutoRun: value } };
    },
  });
  // The Gateway takes up a written file a moment later.
  if (await pollUntil(() => autoRunSetting(api) === value, Boolean, APPLYING)) return;
  throw new HarnessError(`${AUTO_RUN_SETTING} is saved, but the Gateway has not applied it. Restart the Gateway.`);
}

/** What OpenClaw does, or leaves undone, that the owner would not expect. */
export function hostNotices(api: OpenClawPluginApi): string[] {
  const notices = [];
  if (api.runtime.config.current().diagnostics?.enabled !== false) {
    notices.push(
      "OpenClaw stops a script after about 15 minutes. For longer ones, set its diagnostics.enabled to false.",
    );
  }
  if (autoRunToggle(defaultSettings()).value && !autoRunSetting(api)) {
    notices.push(`Auto-run is on through ${AUTO_RUN_VARIABLE}, which \`openclaw security audit\` does not report.`);
  }
  return notices;
}

// `api.pluginConfig` goes stale, because a change of this setting does not reload the plugin.
function autoRunSetting(api: OpenClawPluginApi): boolean {
  return api.runtime.config.current().plugins?.entries?.[PLUGIN_ID]?.config?.classifierAutoRun === true;
}
