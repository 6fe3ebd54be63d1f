export const PLUGIN_ID = "phone-harness";
export const AUTO_RUN_SETTING = `plugins.entries.${PLUGIN_ID}.config.classifierAutoRun`;
