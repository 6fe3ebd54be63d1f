import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

// The SDK does not export the types of its hooks.
declare const on: OpenClawPluginApi["on"];
type BeforeToolCall = Parameters<typeof on<"before_tool_call">>[1];
export type CallContext = Parameters<BeforeToolCall>[1];
export type Verdict = Extract<Awaited<ReturnType<BeforeToolCall>>, object>;
