import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { coresFolder } from "../../src/control/protocol.ts";
import { filesIn } from "../../src/settings/json-file.ts";
import { CLI, cli, cliJson } from "../support/cli.ts";
import { attachPanel, person, startCore } from "../support/core.ts";
import { freshHomeEachTest, scratch } from "../support/home.ts";

freshHomeEachTest();

const nameplate = () => JSON.parse(readFileSync(filesIn(coresFolder())[0], "utf8"));

async function connect() {
  const socket = createConnection(nameplate().address).on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  return socket;
}

test("only the owner can open the socket or read its token", async () => {
  await startCore();
  const modes = [coresFolder(), nameplate().address, filesIn(coresFolder())[0]].map(
    (path) => statSync(path).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test("a state folder too deep for a socket's path still works", async () => {
  vi.stubEnv("PHONE_HARNESS_HOME", join(scratch(), "deep".repeat(40)));
  await startCore();
  expect((await cliJson(["status"])).cores).toHaveLength(1);
});

test("whatever is not a request with the token is hung up on, and decides nothing", async () => {
  const ticket = await (await startCore()).admit("print(1)");
  const { token } = nameplate();
  const allow = { type: "answer", id: ticket.id, choice: "allow-once", by: "panel" };
  const garbled = fc.oneof(
    fc.string({ unit: "binary", minLength: 1 }),
    fc.json(),
    fc.jsonValue().map((command) => JSON.stringify({ token, seq: 1, command })),
    fc.string().map((wrong) => JSON.stringify({ token: wrong, seq: 1, command: allow })),
  );
  await fc.assert(
    fc.asyncProperty(garbled, async (line) => {
      const socket = await connect();
      const heard = vi.fn();
      socket.on("data", heard).write(`${line}\n`);
      await new Promise((resolve) => socket.on("close", resolve));
      expect(heard).not.toHaveBeenCalled();
    }),
    { examples: [["x".repeat(2_000_000)]] },
  );
  expect((await cliJson(["status"])).approvals).toMatchObject([{ id: ticket.id }]);
});

test("a panel that stops reading holds up no run", async () => {
  const { admit } = await startCore();
  const stuck = await connect();
  stuck.write(`${JSON.stringify({ token: nameplate().token, seq: 1, command: { type: "attach", answers: true } })}\n`);
  await once(stuck, "data");
  stuck.pause();
  const padding = `# ${"x".repeat(90_000)}\n`;
  const ticket = await admit(`${padding}for i in range(30):\n  print(i)\n  wait(0.015)`, { caller: person });
  expect(await ticket.run()).toMatchObject({ outcome: "ok" });
});

test("a script can neither answer a prompt nor flip a toggle, in its own core or another", async () => {
  const { admit } = await startCore();
  const waiting = await admit("print(1)");
  const attempts = [["approve", waiting.id], ["config", "set", "classifierAutoRun", "true"], ["pause"]];
  const input = [
    "import os, subprocess",
    `for args in ${JSON.stringify(attempts)}:`,
    '  env = {"PATH": os.environ["PATH"], "PHONE_HARNESS_HOME": os.environ["PHONE_HARNESS_HOME"]}',
    `  print(subprocess.run(${JSON.stringify([process.execPath, CLI])} + args, env=env, start_new_session=True).returncode)`,
  ].join("\n");
  const own = await (await admit(input, { caller: person })).run();
  const other = await cliJson(["--phone", "virtual"], { input });
  for (const { stdout, stderr } of [own, other]) {
    expect(stdout).toBe("1\n1\n1\n");
    expect(stderr.match(/A script cannot/g)).toHaveLength(3);
  }
  expect(await cliJson(["status"])).toMatchObject({
    approvals: [{ id: waiting.id }],
    paused: false,
    settings: { classifierAutoRun: { value: false } },
  });
});

test("a panel starts before the Gateway, tells a lost one from an empty queue, and finds the next", async () => {
  const panel = await attachPanel({ cores: 0 });
  const { core } = await startCore({ client: "openclaw" });
  await expect.poll(() => panel.state().cores).toMatchObject([{ connected: true }]);
  await core.close();
  await expect.poll(() => panel.state().cores).toMatchObject([{ connected: false }]);
  await startCore({ client: "openclaw" });
  await expect.poll(() => panel.state().cores).toMatchObject([{ connected: true }]);
});

test("the host is an approver only while a panel is attached or a command answers", async () => {
  const told = [];
  const { admit } = await startCore({ onApprovers: async (present) => void told.push(present) });
  await cli(["status"]);
  expect(told).toEqual([]);
  await (await attachPanel()).close();
  await expect.poll(() => told).toEqual([true, false]);
  await cli(["deny", (await admit("print(1)")).id]);
  await expect.poll(() => told).toEqual([true, false, true, false]);
});
