import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

export const PLUGIN_ID = "phone-harness";
export const AUTO_RUN_SETTING = `plugins.entries.${PLUGIN_ID}.config.classifierAutoRun`;

// The SDK does not export the types of its hooks.
declare const on: OpenClawPluginApi["on"];
type BeforeToolCall = Parameters<typeof on<"before_tool_call">>[1];
export type CallContext = Parameters<BeforeToolCall>[1];
export type Verdict = Extract<Awaited<ReturnType<BeforeToolCall>>, object>;
