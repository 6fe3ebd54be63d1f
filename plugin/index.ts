import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { PLUGIN_ID } from "../src/contracts/openclaw.ts";
import { registerSpawnTracking } from "./callers.ts";
import { registerCommand } from "./command.ts";
import { registerLifecycle } from "./lifecycle.ts";
import { registerTool } from "./tool.ts";

export default definePluginEntry({
  id: PLUGIN_ID,
  name: "Phone Harness",
  description: "Lets the agent drive a real phone, one approved Python script at a time.",
  // Registering starts nothing: OpenClaw also loads plugins just to list their tools and commands.
  register(api) {
    registerCommand(api);
    if (api.registrationMode === "cli-metadata") return;
    registerTool(api);
    registerSpawnTracking(api);
    registerLifecycle(api);
  },
});
