import { AUTO_RUN_SETTING, PLUGIN_ID } from "../../contracts/openclaw.ts";
import { MAX_TIMEOUT_SECONDS } from "../../core/timeout.ts";
import { AUTO_RUN_VARIABLE, autoRunToggle } from "../../gate/auto-run.ts";
import { readSettings } from "../../settings/settings.ts";
import { isYes } from "../../words.ts";
import { type Check, type Finding, irrelevant, pass } from "../check.ts";
import { type Agent, agentsOf } from "../openclaw-agents.ts";
import { dotEnvVariable, type OpenClawConfig } from "../openclaw-config.ts";
import type { Scene } from "../scene.ts";
import { byOpenClaw, NO_CONFIG } from "./openclaw.ts";

const idsOf = (agents: Agent[]): string => agents.map(({ id }) => id).join(", ");
const withTool = (config: OpenClawConfig): Agent[] => agentsOf(config).filter(({ obstacle }) => !obstacle);

export const toolProfile = configCheck("tool-profile", (config) => {
  const agents = agentsOf(config);
  const causes = agents.flatMap(({ id, obstacle }) => (obstacle ? `Not ${id}: ${obstacle.cause}.` : []));
  const having = withTool(config);
  // Keeping the phone from some agents is a choice, not a fault.
  if (having.length > 0) return pass([`These agents get phone_exec: ${idsOf(having)}.`, ...causes].join(" "));
  const list = agents[0]?.obstacle?.alsoAllow;
  const mend = list
    ? byOpenClaw(["config", "set", list.path, JSON.stringify([...list.names, "phone_exec"]), "--strict-json"])
    : { fix: "Change that rule in OpenClaw's configuration." };
  return { status: "warn", detail: ["No agent gets phone_exec.", ...causes].join(" "), ...mend };
});

export const execTool = configCheck("exec-tool", (config) => {
  if (withTool(config).length === 0) return irrelevant("No agent gets phone_exec.");
  const both = withTool(config).filter(({ hasExec }) => hasExec);
  if (both.length === 0) return pass("No agent has both phone_exec and exec");
  return {
    status: "warn",
    detail: `These agents also have exec, and can reach the phone from a shell without these approvals: ${idsOf(both)}.`,
    fix: `To keep every script behind them, add "exec" to ${both.map(({ toolsPath }) => `${toolsPath}.deny`).join(" and ")}.`,
  };
});

export const hostLimits = configCheck("host-limits", (config) => {
  const turnSeconds = config.agents?.defaults?.timeoutSeconds;
  const onCodex = withTool(config).filter((agent) => agent.onCodex);
  const limits = [
    config.diagnostics?.enabled !== false && {
      limit: "its watchdog stops a tool after about 900 s",
      fix: "openclaw config set diagnostics.enabled false",
    },
    turnSeconds &&
      turnSeconds < MAX_TIMEOUT_SECONDS && {
        limit: `a whole turn gets ${turnSeconds} s`,
        fix: "raise agents.defaults.timeoutSeconds",
      },
    onCodex.length > 0 && {
      limit: "the Codex runtime, which OpenAI models can select, gives a tool 90 s",
      fix: `set agentRuntime.id to "openclaw" for the model of ${idsOf(onCodex)}`,
    },
  ].flatMap((limit) => limit || []);
  if (limits.length === 0) return pass(`OpenClaw lets a script run its full ${MAX_TIMEOUT_SECONDS} s`);
  const shareable = limits.map(({ limit }) => limit).join("; ");
  const fix = `If you need longer scripts: ${limits.map((limit) => limit.fix).join("; ")}`;
  return { status: "warn", detail: `OpenClaw would cut a long script short: ${shareable}.`, fix, shareable };
});

export const autoRun: Check = {
  id: "auto-run",
  needs: ["settings"],
  async run(scene): Promise<Finding> {
    // The Gateway's, and the one that MCP would have in this terminal.
    const toggles = [await gatewayAutoRun(scene), autoRunToggle(readSettings())];
    const sources = [...new Set(toggles.flatMap((toggle) => (toggle.value ? toggle.source : [])))];
    if (sources.length === 0) return pass("Auto-run is off", "off");
    const unaudited = sources.includes(AUTO_RUN_VARIABLE)
      ? " `openclaw security audit` does not report the variable."
      : "";
    return {
      status: "warn",
      detail: `Auto-run is on through ${sources.join(" and ")}: phone-only scripts tap and type without asking.${unaudited}`,
      fix: `To be asked again: ${sources.map(turnOff).join("; ")}`,
      shareable: "on",
    };
  },
};

/** As the running Gateway has it, or as one that started from this terminal would. */
async function gatewayAutoRun(scene: Scene): Promise<{ value: boolean; source: string }> {
  const running = (await scene.gateway())?.snapshot?.settings.classifierAutoRun;
  if (running) return running;
  const { env, plugins } = (await scene.openClawConfig()) ?? {};
  const variable = [
    process.env[AUTO_RUN_VARIABLE],
    dotEnvVariable(AUTO_RUN_VARIABLE),
    env?.vars?.[AUTO_RUN_VARIABLE],
    env?.[AUTO_RUN_VARIABLE],
  ]
    .map((value) => value?.trim())
    .find(Boolean);
  if (variable) return { value: isYes(variable), source: AUTO_RUN_VARIABLE };
  return { value: plugins?.entries?.[PLUGIN_ID]?.config?.classifierAutoRun === true, source: AUTO_RUN_SETTING };
}

function turnOff(source: string): string {
  if (source === AUTO_RUN_VARIABLE) return `unset ${AUTO_RUN_VARIABLE} and restart the Gateway`;
  return source === AUTO_RUN_SETTING
    ? `openclaw config set ${AUTO_RUN_SETTING} false`
    : "phone-harness config set classifierAutoRun false";
}

function configCheck(id: string, judge: (config: OpenClawConfig) => Finding): Check {
  return {
    id,
    async run(scene) {
      const config = await scene.openClawConfig();
      return config ? judge(config) : NO_CONFIG;
    },
  };
}
