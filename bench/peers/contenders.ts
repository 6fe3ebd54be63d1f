import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { type CallToolResult, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { execa } from "execa";
import { packagePath } from "../../src/package-path.ts";
import type { VirtualPhone } from "../../src/virtual/serve.ts";
import { type PeerTarget, startAgentDevice, startPhoneHarness } from "../../tests/support/peers.ts";
import { type AgentDevice, type AgentDeviceScripts, agentDeviceScripts } from "./agent-device-scripts.ts";
import { floor } from "./floor.ts";
import { PLAIN, type PythonScripts, SHORTCUTS, WITH_FILL } from "./python-scripts.ts";
import { APPS, type TaskName } from "./tasks.ts";

export interface Target extends PeerTarget {
  /** Only the floor may look into it. */
  phone: VirtualPhone;
  /** For settings and screenshots. Removed afterwards. */
  folder: string;
}

/** One way of driving the phone. Only `perform` is timed. */
export interface Contender {
  /** The root of its processes, while it has any. */
  pid(): number | undefined;
  /** Those that stay running have just opened an app, so their reader is up and what they cache is known. */
  warmUp?(): Promise<unknown>;
  /** Gives the lines that the task's script printed. */
  perform(task: TaskName): Promise<string[]>;
  coolDown?(): Promise<unknown>;
  stop?(): Promise<unknown>;
}

interface PythonContender extends Contender {
  run(code: string): Promise<string[]>;
}

export type ContenderName = keyof typeof CONTENDERS;

const CLI = packagePath("dist/cli.js");
const CALL_TIMEOUT_MS = 300_000;

export const CONTENDERS = {
  "stock, warm": async (target) => warmCore(await ourEnvironment(target, false), PLAIN),
  "stock, cold": async (target) => coldCommand(await ourEnvironment(target, false), PLAIN),
  "reader, warm": async (target) => warmCore(await ourEnvironment(target, true), WITH_FILL),
  "reader, cold": async (target) => coldCommand(await ourEnvironment(target, true), WITH_FILL),
  "Phone Harness": (target) => phoneHarness(target, PLAIN),
  "agent-device, warm": (target) => warmAgentDevice(target, agentDeviceScripts({ settle: true })),
  "agent-device, cold": async (target) => coldAgentDevice(target, agentDeviceScripts({ settle: true })),
  "Phone Harness, shortcuts": (target) => phoneHarness(target, SHORTCUTS),
  "agent-device, shortcuts": (target) => warmAgentDevice(target, agentDeviceScripts({ settle: false })),
  "stock, floor": (target) => floor(target, false),
  "reader, floor": (target) => floor(target, true),
} satisfies Record<string, (target: Target) => Promise<Contender>>;

async function ourEnvironment({ serial, env, folder }: Target, reader: boolean): Promise<Record<string, string>> {
  const home = await mkdtemp(join(folder, "home-"));
  const ours = {
    ...env,
    ANDROID_SERIAL: serial,
    PHONE_HARNESS_PLATFORM: "android",
    PHONE_HARNESS_HOME: home,
    PH_AGENT_WORKSPACE: join(home, "workspace"),
    TMPDIR: folder,
    DO_NOT_TRACK: "1",
  };
  if (reader) await execa(process.execPath, [CLI, "config", "set", "residentReader", serial, "--yes"], { env: ours });
  return ours;
}

/** The built MCP server, so that each script takes an agent's whole way: gate, lease, history and result. */
async function warmCore(env: Record<string, string>, scripts: PythonScripts): Promise<PythonContender> {
  const transport = new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env });
  const client = new Client({ name: "benchmark", version: "1" }, { capabilities: { elicitation: { form: {} } } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { decision: "allow-always" } }));
  await client.connect(transport);
  const run = async (code: string) => {
    const request = { name: "phone_exec", arguments: { code } };
    const result = (await client.callTool(request, undefined, { timeout: CALL_TIMEOUT_MS })) as CallToolResult;
    const text = result.content[0]?.type === "text" ? result.content[0].text : "";
    if (result.isError) throw new Error(text);
    return linesOf(text.split("stdout:\n")[1] ?? "");
  };
  return {
    run,
    pid: () => transport.pid ?? undefined,
    warmUp: () => run(`open_app("${APPS.settings}")`),
    perform: (task) => run(scripts[task]),
    stop: () => client.close(),
  };
}

function coldCommand(env: Record<string, string>, scripts: PythonScripts): PythonContender {
  return processPerScript((input) => execa(process.execPath, [CLI, "run"], { input, env }), scripts);
}

async function phoneHarness(target: Target, scripts: PythonScripts): Promise<PythonContender> {
  const { run, stop } = await startPhoneHarness({ ...target, env: { ...target.env, TMPDIR: target.folder } });
  return { ...processPerScript(run, scripts), stop };
}

function processPerScript(
  start: (code: string) => Promise<{ stdout: string }> & { pid?: number },
  scripts: PythonScripts,
): PythonContender {
  let pid: number | undefined;
  const run = async (code: string) => {
    const child = start(code);
    pid = child.pid;
    return linesOf((await child).stdout);
  };
  return { run, pid: () => pid, perform: (task) => run(scripts[task]) };
}

async function warmAgentDevice(target: Target, scripts: AgentDeviceScripts): Promise<Contender> {
  const peer = await startAgentDevice(target);
  return {
    pid: () => peer.pid,
    warmUp: () => peer.call("apps.open", { app: APPS.settings, foreground: true }),
    perform: (task) => scripts[task](peer.call, target.folder),
    stop: () => close(peer),
  };
}

/** A new Node process for each task, which is quicker than its command line, with a process for each step. */
function coldAgentDevice(target: Target, scripts: AgentDeviceScripts): Contender {
  let peer: AgentDevice | undefined;
  return {
    pid: () => peer?.pid,
    async perform(task) {
      peer = await startAgentDevice(target);
      // It needs a session, which the other tasks get by opening their app.
      if (task === "screenshot" || task === "crowd") await peer.call("apps.open");
      return scripts[task](peer.call, target.folder);
    },
    coolDown: async () => peer && close(peer),
  };
}

const close = (peer: AgentDevice) => peer.call("sessions.close").finally(peer.stop);
const linesOf = (text: string): string[] => text.split("\n").filter(Boolean);
