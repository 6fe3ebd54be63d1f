import { expect, onTestFinished, test } from "vitest";
import { Core } from "../../src/core/core.ts";
import { hostFacts } from "../../src/doctor/host-facts.ts";
import { agentsOf } from "../../src/doctor/openclaw-agents.ts";
import { setEnv } from "../support/home.ts";
import { newComputer } from "./support.ts";

const containing = (text) => expect.stringContaining(text);
const VARIABLE = "PHONE_HARNESS_CLASSIFIER_AUTO_RUN";
const withEntry = (entry, rest = {}) => ({ plugins: { ...rest, entries: { "phone-harness": entry } } });

async function computerWith(config) {
  const computer = await newComputer();
  computer.home.write("openclaw/openclaw.json", config);
  const check = async (id, env = {}) => (await computer.checks(["--only", id], env))[id];
  return { ...computer, check };
}

test.each([
  [{}, undefined, true, true],
  [{ profile: "coding" }, undefined, true, true],
  [{ profile: "messaging" }, undefined, false, false],
  [{ profile: "minimal", alsoAllow: ["phone_exec"] }, undefined, true, false],
  [{ profile: "minimal", allow: ["phone_exec"] }, undefined, false, false],
  [{ profile: "messaging", alsoAllow: ["group:plugins", "bash"] }, undefined, true, true],
  [{ deny: ["group:runtime"] }, undefined, true, false],
  [{ deny: ["group:openclaw"] }, undefined, true, true],
  [{ deny: ["PHONE_*"] }, undefined, false, true],
  [{ allow: ["phone-harness"] }, undefined, true, false],
  [{ profile: "messaging" }, { profile: "coding", deny: ["exec"] }, true, false],
  [{ profile: "messaging", alsoAllow: ["phone_exec"] }, { alsoAllow: ["exec"] }, false, true],
  [{ deny: ["phone_exec"] }, { allow: ["phone_exec"] }, false, false],
])("tools %j, with an agent's %j: phone_exec %s, exec %s", (tools, own, phoneExec, exec) => {
  const [agent] = agentsOf({ tools, agents: own && { entries: { helper: { tools: own } } } });
  expect([!agent.obstacle, agent.hasExec]).toEqual([phoneExec, exec]);
});

test("a sandboxed agent gets no tool", () => {
  const agents = { defaults: { sandbox: { mode: "all" } }, entries: { boxed: {}, free: { sandbox: { mode: "off" } } } };
  expect(agentsOf({ agents }).map(({ obstacle }) => !obstacle)).toEqual([false, true]);
});

test("the version comes from the command, else from the configuration", async () => {
  const computer = await computerWith({ meta: { lastTouchedVersion: "2026.3.1" } });
  expect(await computer.check("openclaw")).toMatchObject({ status: "warn", detail: containing("too old") });
  computer.program("openclaw", "echo 'OpenClaw 2026.10.9 (eb377ac)'");
  expect(await computer.check("openclaw")).toMatchObject({ status: "pass", detail: "OpenClaw 2026.10.9" });
});

test.each([
  [{}, "not installed"],
  [withEntry({ enabled: false }), "disabled"],
  [withEntry({ enabled: true }, { allow: ["other"] }), "plugins.allow"],
  [withEntry({ enabled: true }), "no running Gateway"],
  ["{ broken", "openclaw doctor"],
])("the plugin with %j: %s", async (config, cause) => {
  const found = await (await computerWith(config)).check("openclaw-plugin");
  expect(found).toMatchObject({ status: "warn", detail: containing(cause) });
});

test("a profile without the tool is read through JSON5 and $include, and mended only by a person", async () => {
  const computer = await computerWith('\uFEFF// mine\r\n{ tools: { $include: "./tools.json5", alsoAllow: ["pdf",] } }');
  computer.home.write("openclaw/tools.json5", "{ profile: 'messaging' }");
  computer.program("openclaw");
  const found = await computer.checks(["--only", "tool-profile", "--fix", "--yes"]);
  expect(found["tool-profile"]).toMatchObject({ status: "warn", detail: containing("messaging") });
  expect(computer.calls()).toEqual([]);
  const terminal = computer.terminal(["--only", "tool-profile"]);
  await terminal.answer("Run this?", "y");
  await terminal.exited;
  expect(computer.calls()).toEqual(['openclaw config set tools.alsoAllow ["pdf","phone_exec"] --strict-json']);
});

test("an agent that also has exec is named", async () => {
  const { check } = await computerWith({ agents: { entries: { coder: {}, careful: { tools: { deny: ["exec"] } } } } });
  expect(await check("exec-tool")).toMatchObject({ status: "warn", detail: expect.stringMatching(/: coder\.$/) });
});

test("host limits", async () => {
  const defaults = { timeoutSeconds: 600, model: { primary: "openai/some-model" } };
  const computer = await computerWith({ agents: { defaults } });
  expect((await computer.check("host-limits")).detail).toMatch(/900 s.*600 s.*90 s/);
  const models = { "openai/*": { agentRuntime: { id: "openclaw" } } };
  const agents = { defaults: { ...defaults, models, timeoutSeconds: 0 } };
  computer.home.write("openclaw/openclaw.json", { diagnostics: { enabled: false }, agents });
  expect((await computer.check("host-limits")).status).toBe("pass");
});

test("auto-run is found in the setting and the variable, which wins", async () => {
  const computer = await computerWith(withEntry({ config: { classifierAutoRun: true } }));
  expect(await computer.check("auto-run")).toMatchObject({ status: "warn", detail: containing("plugins.entries") });
  expect((await computer.check("auto-run", { [VARIABLE]: "0" })).status).toBe("pass");
  computer.home.write("openclaw/openclaw.json", {});
  expect((await computer.check("auto-run")).status).toBe("pass");
  expect((await computer.check("auto-run", { [VARIABLE]: "1" })).detail).toContain("audit");
  computer.home.write("openclaw/.env", `${VARIABLE}=true\n`);
  expect((await computer.check("auto-run")).detail).toContain(VARIABLE);
});

test("a running Gateway speaks for itself: its environment counts, not this terminal's", async () => {
  const computer = await computerWith({});
  setEnv({ [VARIABLE]: "1", PHONE_HARNESS_ADB: "/nowhere/adb" });
  const gateway = await Core.start({ client: "openclaw", singleUse: true, examine: hostFacts });
  onTestFinished(() => gateway.close());
  expect(await computer.checks(["--only", "openclaw-plugin,gateway-path,auto-run"], { [VARIABLE]: "" })).toMatchObject({
    "openclaw-plugin": { status: "pass", detail: containing(String(process.pid)) },
    "gateway-path": { status: "warn", detail: containing("does not find adb") },
    "auto-run": { status: "warn", detail: containing(VARIABLE) },
  });
  setEnv({ PHONE_HARNESS_ADB: process.execPath });
  computer.pretend("");
  expect((await computer.check("gateway-path")).status).toBe("pass");
  computer.pretend("process.getuid = () => 54321");
  expect((await computer.check("gateway-path")).detail).toContain("another user");
});
