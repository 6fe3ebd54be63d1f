import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { obey } from "../../src/control/commands.ts";
import { listLeases } from "../../src/phone/lease.ts";
import { CLI, cliJson } from "../support/cli.ts";
import { attachPanel } from "../support/core.ts";
import { freshHomeEachTest } from "../support/home.ts";

freshHomeEachTest();

async function connect(onElicit) {
  const client = new Client({ name: "tester", version: "1" }, { capabilities: onElicit ? { elicitation: {} } : {} });
  if (onElicit) client.setRequestHandler(ElicitRequestSchema, onElicit);
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env: process.env }));
  onTestFinished(() => client.close());
  const exec = (code, options) =>
    client.callTool({ name: "phone_exec", arguments: { code, phone: "virtual" } }, undefined, options);
  return { client, exec };
}

const choosing = (decision) => vi.fn(() => ({ action: "accept", content: { decision } }));

test("it offers the one tool and the skill", async () => {
  const { client } = await connect();
  expect((await client.listTools()).tools).toMatchObject([{ name: "phone_exec", inputSchema: { required: ["code"] } }]);
  const [{ uri }] = (await client.listResources()).resources;
  expect((await client.readResource({ uri })).contents[0].text).toContain("tap_text");
  expect(client.getInstructions()).toContain("tap_text");
});

test("an allowed script returns its output and its screenshot", async () => {
  const elicit = choosing("allow-once");
  const { exec } = await connect(elicit);
  const { content, isError } = await exec('print(open_app("Settings")); screenshot()');
  expect(elicit.mock.calls[0][0].params.message).toMatch(/virtual.*open_app\("Settings"\)/s);
  expect(isError).toBe(false);
  expect(content).toMatchObject([{ text: expect.stringContaining("com.android.settings") }, {}, { type: "image" }]);
  await exec("print(2)");
  expect(elicit).toHaveBeenCalledTimes(2);
});

test("always allow lasts for the connection", async () => {
  const elicit = choosing("allow-always");
  const { exec } = await connect(elicit);
  await exec("print(1)");
  await exec("print(2)");
  expect(elicit).toHaveBeenCalledTimes(1);
});

test.each([
  { action: "decline" },
  { action: "cancel" },
  { action: "accept" },
  { action: "accept", content: { decision: "deny" } },
  { action: "accept", content: { decision: "yes" } },
])("the reply %j runs nothing", async (reply) => {
  const { exec } = await connect(() => reply);
  expect(await exec("print(1)")).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching("did not run") }],
  });
});

test("a client that cannot ask gets nothing run, unless a panel answers", async () => {
  const { exec } = await connect();
  expect((await exec("print(1)")).content[0].text).toMatch(/did not run.*panel/);
  const panel = await attachPanel();
  const result = exec("print(1)");
  await expect.poll(() => panel.state().approvals).toMatchObject([{ who: "tester (MCP)" }]);
  await obey(panel, { type: "answer", id: panel.state().approvals[0].id, choice: "allow-once" }, "panel");
  expect((await result).content[0].text).toMatch("stdout:\n1");
});

test("the first prompt is withdrawn when the panel answers it", async () => {
  const asked = vi.fn(() => new Promise(() => {}));
  const { exec } = await connect(asked);
  const panel = await attachPanel();
  const result = exec("print(1)");
  await expect.poll(() => [asked.mock.calls.length, panel.state().approvals.length]).toEqual([1, 1]);
  await obey(panel, { type: "answer", id: panel.state().approvals[0].id, choice: "deny" }, "panel");
  expect(await result).toMatchObject({ isError: true });
  expect(asked.mock.calls[0][1].signal.aborted).toBe(true);
});

test("cancelling a call, or leaving, stops its script", async () => {
  const { client, exec } = await connect(choosing("allow-once"));
  const cancel = new AbortController();
  for (const end of [() => cancel.abort(), () => client.close()]) {
    const call = exec("wait(200)", cancel.signal.aborted ? {} : { signal: cancel.signal }).catch(() => {});
    await expect.poll(listLeases).toHaveLength(1);
    await Promise.all([end(), call]);
    await expect.poll(listLeases).toEqual([]);
  }
  expect(await cliJson(["history"])).toMatchObject([{ outcome: "cancelled" }, { outcome: "cancelled" }]);
});
