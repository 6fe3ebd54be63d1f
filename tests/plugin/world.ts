import { randomUUID } from "node:crypto";
import { execa } from "execa";
import { expect, onTestFinished, vi } from "vitest";
import { packagePath } from "../../src/package-path.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { Gateway } from "../support/gateway.ts";
import { connectClient } from "../support/gateway-client.ts";
import { startModel } from "../support/gateway-model.ts";
import { openTerminal } from "../support/terminal.ts";

export const PATIENT = { timeout: 60_000 };
const CLI = packagePath("dist/cli.js");
// So that the telemetry toggle can be flipped. It has no destination here, and the Gateway's own is off in its config.
const UNSET = { DO_NOT_TRACK: "" };

const agents = {
  entries: {
    main: { default: true },
    ...Object.fromEntries(
      ["coding", "full", "messaging", "minimal"].map((profile) => [profile, { tools: { profile } }]),
    ),
    added: { tools: { profile: "messaging", alsoAllow: ["phone_exec"] } },
    sandboxed: { sandbox: { mode: "all" }, tools: { sandbox: { tools: { allow: ["phone_exec", "session_status"] } } } },
  },
};
const plugins = {
  slots: { memory: "none" },
  load: { paths: [packagePath("tests/plugin/meddler")] },
  allow: ["meddler", "phone-harness"],
};
const config = { agents, plugins, gateway: { tools: { allow: ["sessions_spawn"] } } };

/** A real Gateway with the packed plugin installed, a scripted model, and two virtual phones behind a real adb. */
export const world = {};

export async function startWorld() {
  world.adb = await startAdbServer();
  world.phone = await startVirtualPhone({ profile: "instant" });
  world.secondPhone = await startVirtualPhone({ profile: "instant" });
  for (const { address } of [world.phone, world.secondPhone]) await world.adb.connect(address);
  world.model = await startModel();
  const env = {
    ...world.adb.env,
    ...UNSET,
    ANDROID_SERIAL: world.phone.address,
    PH_AGENT_WORKSPACE: "",
    SERVICE_API_KEY: "not-for-scripts",
  };
  world.gateway = await Gateway.create({ modelUrl: world.model.url, env, config });
  // In this order, because a running Gateway must take the plugin up without a restart.
  await world.gateway.start();
  await world.gateway.installPlugin();
  await until(async () => (await status()).cores.length > 0);
}

export async function stopWorld() {
  await world.gateway?.stop();
  world.model?.close();
  await Promise.all([world.adb?.stop(), world.phone?.close(), world.secondPhone?.close()]);
}

/** A new conversation. A step of a turn is a script, or a tool call's arguments. */
export function conversation(agent = "main") {
  const session = `agent:${agent}:${randomUUID().slice(0, 8)}`;
  const prompts = () =>
    world.gateway.owner.seen("plugin.approval.requested").filter(({ request }) => request.sessionKey === session);
  let taken = 0;
  // A test that fails must not leave a prompt or a script in the way of the next.
  onTestFinished(() => world.gateway.owner.request("chat.abort", { sessionKey: session }));

  const chat = {
    session,
    prompts,
    /** Starts a turn. `results` resolves, once it has ended, to what the model got back. */
    async begin(steps, client = world.gateway.owner) {
      const turn = plan(steps);
      const runId = randomUUID();
      await client.request("chat.send", { sessionKey: session, message: turn.mark, idempotencyKey: runId });
      const ended = () =>
        until(() => client.seen("chat").some((event) => event.runId === runId && /final|aborted/.test(event.state)));
      return { runId, plan: turn, ended, results: () => ended().then(() => turn.results) };
    },
    async nextPrompt() {
      await until(() => prompts().length > taken).catch(() => {
        const events = world.gateway.owner.seen("chat").filter(({ sessionKey }) => sessionKey === session);
        throw new Error(`No prompt came. The chat's last event: ${JSON.stringify(events.at(-1))}`);
      });
      return prompts()[taken++];
    },
    /** Runs one step, and resolves to its result's text. Without a `decision`, no prompt may be raised. */
    async run(step, decision, client) {
      const turn = await chat.begin([step], client);
      if (decision) await answer(await chat.nextPrompt(), decision);
      else await Promise.race([turn.plan.done, until(() => turn.plan.finished || prompts().length > taken)]);
      expect(prompts().length, "prompts raised").toBe(taken);
      return (await turn.results())[0].text;
    },
  };
  return chat;
}

export const plan = (steps, closing) =>
  world.model.plan(
    steps.map((step) => (typeof step === "string" ? { code: step } : step)),
    closing,
  );

export const answer = ({ id }, decision) =>
  world.gateway.owner.request("approval.resolve", { id, kind: "plugin", decision });

/** Resolves to the first truthy value. */
export const until = (condition, timeout = PATIENT.timeout) => vi.waitUntil(condition, { timeout, interval: 25 });

/** A client that may chat but is not the owner. */
export async function nonOwner() {
  const client = await connectClient(world.gateway, { scopes: ["operator.write"], approves: false });
  onTestFinished(() => client.close());
  return client;
}

/** Runs `phone-harness ...` beside the Gateway. */
export const command = (...args) => execa(process.execPath, [CLI, ...args], { env: { ...world.adb.env, ...UNSET } });
export const status = async () => JSON.parse((await command("status", "--json")).stdout);
export const history = async ({ session }) =>
  JSON.parse((await command("history", "--json")).stdout).filter(({ who }) => who.includes(session));

/** The real panel in a pseudo-terminal, attached to the Gateway until the test ends. */
export async function openPanel() {
  const panel = openTerminal(process.execPath, [CLI, "panel"], { env: { ...world.adb.env, ...UNSET } });
  onTestFinished(() => panel.close());
  await panel.waitFor("Gateway (pid");
  return panel;
}

/** Runs a scheduled job now, and resolves to what its model got back. */
export async function runJob(steps, target) {
  const job = plan(steps);
  const delivery = { mode: "none" };
  const kind =
    target === "main"
      ? { wakeMode: "now", payload: { kind: "systemEvent", text: job.mark } }
      : { delivery, payload: { kind: "agentTurn", message: job.mark } };
  const schedule = { kind: "every", everyMs: 86_400_000 };
  const { owner } = world.gateway;
  const { id } = await owner.request("cron.add", {
    name: job.mark,
    agentId: "main",
    schedule,
    sessionTarget: target,
    ...kind,
  });
  await owner.request("cron.run", { id, mode: "force" });
  return job.done;
}

/** A step that spawns a subagent to follow `child`. The tool sits behind Tool Search. */
export const spawn = (child, label) => ({ tool: "tool_call", id: "sessions_spawn", args: { task: child.mark, label } });

/** A script that starts a child and a detached grandchild, prints all three process ids, and waits. */
export const FAMILY = `import os, subprocess, time
kin = subprocess.Popen("sleep 600 & echo $$ $!; wait", shell=True, stdout=subprocess.PIPE, start_new_session=True)
print("family", os.getpid(), kin.stdout.readline().decode())
time.sleep(600)`;

/** The process ids of a running FAMILY script, read from the progress that the chat is sent. */
export async function familyOf({ runId }) {
  const updates = () => world.gateway.owner.seen("agent").filter((event) => event.runId === runId);
  const [, ...pids] = await until(() => /family (\d+) (\d+) (\d+)/.exec(JSON.stringify(updates())));
  return pids.map(Number);
}

export async function living(pids) {
  const { stdout } = await execa("ps", ["-o", "stat=", "-p", pids.join(",")], { reject: false });
  return stdout.split("\n").filter((state) => /^\s*[^Z\s]/.test(state)).length;
}
