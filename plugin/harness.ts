import { join } from "node:path";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { Core } from "../src/core/core.ts";
import { toolContent } from "../src/core/tool.ts";
import { HostPrompts } from "./host-prompts.ts";
import { hostAutoRun, hostNotices } from "./host-settings.ts";

/** All that is heavy, loaded by one copy of the plugin and used by the others. */
export interface Harness {
  core: Core;
  prompts: HostPrompts;
  toolContent: typeof toolContent;
}

export async function startHarness(api: OpenClawPluginApi): Promise<Harness> {
  const prompts = new HostPrompts(api);
  const core = await Core.start({
    client: "openclaw",
    workspace: join(api.runtime.state.resolveStateDir(), "phone-harness", "agent-workspace"),
    autoRun: hostAutoRun(api),
    examine: async () => (await import("../src/doctor/host-facts.ts")).hostFacts(),
    notices: () => hostNotices(api),
    onApprovers: (present) => prompts.setAnswering(present),
  });
  return { core, prompts, toolContent };
}
