import type { OpenClawConfig, ToolRules } from "./openclaw-config.ts";

// OpenClaw's tool policy, as far as it follows from the file. Rules for one provider, sender or channel are left out.

/** Every name by which a rule can mean the tool. */
const PHONE_EXEC = ["phone_exec", "phone-harness", "group:plugins"];
const EXEC = ["exec", "bash", "group:runtime"];
const PROFILES_WITHOUT_THEM = ["minimal", "messaging"];

export interface Obstacle {
  cause: string;
  /** Where the profile is all that stands in the way: the list that can add the tool. */
  alsoAllow?: { path: string; names: string[] };
}

export interface Agent {
  id: string;
  /** Where its own tool rules are, or would be. */
  toolsPath: string;
  /** Why it does not get phone_exec. */
  obstacle?: Obstacle;
  hasExec: boolean;
  /** Whether its turns do, or may, run on the Codex runtime. */
  onCodex: boolean;
}

interface Scope {
  path: string;
  rules: ToolRules;
}

export function agentsOf(config: OpenClawConfig): Agent[] {
  const { defaults, entries = {} } = config.agents ?? {};
  const global = { path: "tools", rules: config.tools };
  const listed = Object.keys(entries).length > 0;
  return Object.entries(listed ? entries : { main: {} }).map(([id, entry]) => {
    const own = listed ? { path: `agents.entries.${id}.tools`, rules: entry?.tools } : global;
    const sandboxed = (entry?.sandbox?.mode ?? defaults?.sandbox?.mode) === "all";
    const model = entry?.model ?? defaults?.model;
    const ref = (typeof model === "string" ? model : model?.primary) ?? "";
    const [provider = ""] = ref.split("/");
    const policies = [ref, `${provider}/*`].flatMap((key) => [entry?.models?.[key], defaults?.models?.[key]]);
    const runtime = [...policies, config.models?.providers?.[provider]]
      .map((one) => one?.agentRuntime?.id)
      .find(Boolean);
    return {
      id,
      toolsPath: own.path,
      obstacle: sandboxed ? { cause: "all its sessions are sandboxed" } : obstacleTo(PHONE_EXEC, own, global),
      hasExec: !obstacleTo(EXEC, own, global),
      onCodex: runtime === "codex" || ((runtime ?? "auto") === "auto" && provider === "openai"),
    };
  });
}

function obstacleTo(tool: string[], own: Scope, global: Scope): Obstacle | undefined {
  for (const { path, rules: { allow = [], alsoAllow = [], deny = [] } = {} } of [global, own]) {
    if (covers(deny, tool)) return { cause: `${path}.deny covers it` };
    if (allow.length > 0 && !covers([...allow, ...alsoAllow], tool)) return { cause: `${path}.allow leaves it out` };
  }
  const profile = own.rules?.profile ?? global.rules?.profile ?? "full";
  // An agent's own list replaces the global one.
  const names = own.rules?.alsoAllow ?? global.rules?.alsoAllow ?? [];
  if (!PROFILES_WITHOUT_THEM.includes(profile) || covers(names, tool)) return undefined;
  // OpenClaw refuses a scope that has both lists.
  const alsoAllow = own.rules?.allow ? undefined : { path: `${own.path}.alsoAllow`, names };
  return { cause: `its tool profile is ${profile}`, alsoAllow };
}

function covers(patterns: string[], tool: string[]): boolean {
  return patterns.some((pattern) => {
    const name = pattern.trim().toLowerCase();
    // A wildcard is matched against the tool's own name only.
    const glob = new RegExp(`^${name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`);
    return tool.includes(name) || glob.test(tool[0] ?? "");
  });
}
