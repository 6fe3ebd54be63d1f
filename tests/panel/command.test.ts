import { expect, onTestFinished, test } from "vitest";
import { DEMO_STEPS } from "../../src/cli/demo-steps.ts";
import { KEYS } from "../../tui/keys.ts";
import { CLI, cli, cliJson } from "../support/cli.ts";
import { startCore } from "../support/core.ts";
import { freshHomeEachTest } from "../support/home.ts";
import { answerRequest, confirm, letGo, openRequest, openTerminal } from "../support/terminal.ts";

freshHomeEachTest();

function open(...args) {
  const panel = openTerminal(process.execPath, [CLI, ...args]);
  onTestFinished(() => panel.close());
  return panel;
}

async function panelWithCore() {
  const panel = open("panel");
  await panel.waitFor("No agent is connected");
  const started = await startCore({ client: "openclaw" });
  await panel.waitFor(`Gateway (pid ${process.pid})`);
  return { panel, ...started };
}

test("the demo is allowed, denied and killed from the panel", async () => {
  const panel = open("demo");
  for (const { worth } of DEMO_STEPS) await answerRequest(panel, worth === "denying" ? "deny" : "allowOnce");
  await panel.waitFor(/▀.*(time\.sleep\(300\).*){2}scroll\(.*│ Still looking/s);
  const worker = Number(/(\d+) +└ .*time\.sleep/.exec(panel.text())?.[1]);
  expect(process.kill(worker, 0)).toBe(true);

  await confirm(panel, "kill");
  await panel.waitFor(/killed import subprocess.*denied import socket.*ok open_app/s);
  expect(() => process.kill(worker, 0)).toThrow("ESRCH");
  panel.press("q");
  expect((await panel.exited).exitCode).toBe(0);
});

test("starts before the Gateway, shows it lost, and follows its restart", async () => {
  const { panel, core } = await panelWithCore();
  await core.close();
  await panel.waitFor("LOST Gateway");
  const { admit } = await startCore({ client: "openclaw" });
  await panel.waitForGone("LOST Gateway");
  const ticket = await admit('print("back" + " again")');
  await answerRequest(panel, "allowOnce");
  expect((await ticket.run()).stdout).toBe("back again\n");
  await panel.waitFor("│ back again");
});

test("an answer in chat ends the open request, and closing the panel leaves the next one waiting", async () => {
  const { panel, admit } = await panelWithCore();
  const ticket = await admit("home()");
  await openRequest(panel);
  ticket.answer("deny", "chat");
  await ticket.run();
  await panel.waitFor(`Request ${ticket.id}: denied in chat`);

  const next = await admit("back()");
  await panel.waitFor("1 waiting");
  panel.press("q");
  await panel.exited;
  expect((await cliJson(["status"])).approvals).toMatchObject([{ id: next.id }]);
});

test("a script too long for chat is read to its end here, trusted, and revoked", async () => {
  const { panel, admit } = await panelWithCore();
  const ticket = await admit('print("one more line")\n'.repeat(80));
  expect(ticket.prompt).toBeUndefined();
  const result = ticket.run();
  await openRequest(panel);
  await confirm(panel, "trust");
  await expect.poll(async () => (await cliJson(["status"])).grants).toMatchObject([{ scope: "trusted" }]);
  await letGo();
  panel.press("y");
  expect((await result).outcome).toBe("ok");

  await panel.waitFor("trusted print");
  panel.press("4");
  await panel.waitFor("This exact script");
  await confirm(panel, "revoke");
  await panel.waitForGone("trusted print");
  expect((await cliJson(["status"])).grants).toEqual([]);
});

test("a running script is paused, resumed, photographed and killed", async () => {
  const { panel, answered } = await panelWithCore();
  const result = answered("allow-once", "while True:\n    home()\n    wait(0.2)");
  await panel.waitFor("wait(");
  panel.press("p");
  await panel.waitFor(/PAUSED.*‖ paused/s);
  await letGo();
  panel.press("p");
  await panel.waitFor("● running");
  panel.press("s");
  await panel.waitFor(/▀.*just now · virtual/s);
  await confirm(panel, "kill");
  expect((await result).outcome).toBe("killed");
});

test("the demo says what to do, and on exit which of its changes are real", async () => {
  const demo = open("demo");
  await demo.waitFor("Demo: the agent wants");
  demo.press("p");
  await demo.waitFor("PAUSED");
  demo.press("q");
  await demo.waitFor(/outlast the demo.*Pause all scripts/s);
});

test("without a terminal it prints the state once", async () => {
  const { admit } = await startCore();
  const { id } = await admit("home()");
  const { stdout, exitCode } = await cli(["panel"]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(new RegExp(`Request ${id}.*1 │ home\\(\\)`, "s"));
  expect(stdout).not.toContain("\x1b");
});

test("each key's plain command exists, with its options", async () => {
  const usages = Object.values(KEYS).flatMap(({ command }) => command?.split(", ") ?? []);
  await Promise.all(
    usages.map(async (usage) => {
      const [name, ...words] = usage.split(" ");
      const { stdout } = await cli([name, "--help"]);
      expect(stdout).toContain(`Usage: phone-harness ${name}`);
      for (const option of words.filter((word) => word.startsWith("--"))) expect(stdout).toContain(option);
    }),
  );
});
