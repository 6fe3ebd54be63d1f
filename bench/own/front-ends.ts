import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { type CallToolResult, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { packagePath } from "../../src/package-path.ts";
import { CLI, command } from "./world.ts";

/** One way in which a script reaches the core. `run` rejects unless the script succeeds. */
export interface FrontEnd {
  run(code: string): Promise<unknown>;
  close(): Promise<unknown>;
}

/** As much of the tests' Gateway as is used here. Tests carry no types. */
interface TestGateway {
  owner: { request(method: string, params: object): Promise<unknown>; seen(event: string): { id: string }[] };
  installPlugin(): Promise<void>;
  start(): Promise<void>;
  stop(): Promise<void>;
}

export async function commandFrontEnd(): Promise<FrontEnd> {
  return { run: (code) => command(["run"], code), close: async () => {} };
}

export async function mcpFrontEnd(): Promise<FrontEnd> {
  const client = new Client({ name: "bench", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { decision: "allow-always" } }));
  const env = process.env as Record<string, string>;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env }));
  return {
    run: async (code) =>
      assertRan((await client.callTool({ name: "phone_exec", arguments: { code } })) as CallToolResult),
    close: () => client.close(),
  };
}

/** The installed plugin in a real Gateway, called without a model. Undefined where OpenClaw is not set up. */
export async function pluginFrontEnd(): Promise<FrontEnd | undefined> {
  const { Gateway, openclaw } = await import(packagePath("tests/support/gateway.ts"));
  if (!openclaw.present) {
    console.log(`The plugin is left out. Enable it with: ${openclaw.enable}`);
    return undefined;
  }
  const gateway: TestGateway = await Gateway.create({ modelUrl: "http://127.0.0.1:1/v1", config: {} });
  await gateway.installPlugin();
  await gateway.start();
  const run = async (code: string): Promise<void> => {
    const call = { name: "phone_exec", args: { code }, sessionKey: "agent:main:bench", confirm: true };
    assertRan(((await gateway.owner.request("tools.invoke", call)) as { output?: CallToolResult }).output);
  };
  const answering = setInterval(() => {
    const [prompt] = gateway.owner.seen("plugin.approval.requested");
    if (!prompt) return;
    clearInterval(answering);
    void gateway.owner.request("approval.resolve", { id: prompt.id, kind: "plugin", decision: "allow-always" });
  }, 100);
  await run("import os");
  return { run, close: () => gateway.stop() };
}

function assertRan(result: CallToolResult | undefined): void {
  const [first] = result?.content ?? [];
  assert.match(first?.type === "text" ? first.text : "", /^Exit code 0/);
}
