import { describe, test } from "vitest";
import { answerRequest, letGo, openRequest } from "../support/terminal.ts";
import { show } from "./show.ts";
import { approval, busy, entry, idle, run } from "./states.ts";

const waiting = (...approvals) => idle({ approvals });
const answer = (id, choice) => ({ type: "answer", id, choice });

describe.concurrent("answering a request", () => {
  test.for([
    ["allowOnce", "allow-once"],
    ["allowAlways", "allow-always"],
    ["allowPhoneOnly", "allow-phone-only"],
    ["deny", "deny"],
  ])("%s sends %s with the request's id", async ([key, choice], { expect, onTestFinished }) => {
    const panel = await show(onTestFinished, waiting(approval()));
    await answerRequest(panel, key);
    await expect.poll(() => panel.commands).toEqual([answer("a1", choice)]);
  });

  test("shows who asks, the phone, the time left, the verdict, the marked script and each choice's reach", async ({
    expect,
    onTestFinished,
  }) => {
    const panel = await show(onTestFinished, busy(), { columns: 60, rows: 20 });
    await openRequest(panel);
    expect(panel.text()).toMatch(/Request a1 · 1 of 2 · \d:\d\d left/);
    for (const text of [
      "main agent",
      "work (pixel-7)",
      "reaches past the phone",
      "line 1: imports os",
      "!1 │ import os",
      " 3 │     type_text(name)  # one each",
      "Allow once   this script only",
      "Always allow any script of this session, this phone",
    ]) {
      expect(panel.text()).toContain(text);
    }
    const row = panel.lines().findIndex((line) => line.includes("import os") && line.includes("!1"));
    const cells = panel.screen.buffer.active.getLine(row)!;
    await expect.poll(() => cells.getCell(panel.lines()[row]!.indexOf("import"))?.getFgColor()).toBe(5);

    panel.press("O");
    await panel.waitFor("does not offer that choice");
    expect(panel.commands).toEqual([]);
  });

  test.for([
    ["blank lines", { code: `home()${"\n".repeat(60)}payload()` }],
    ["spaces", { code: `home()${" ".repeat(3000)};payload()` }],
    ["agent_helpers.py", { agentHelpers: `${"# note\n".repeat(60)}payload()` }],
  ])(
    "an end pushed out of view by %s must be shown before it is allowed",
    async ([, changes], { expect, onTestFinished }) => {
      const panel = await show(onTestFinished, waiting(approval(changes)), { columns: 60, rows: 20 });
      panel.press("Enter");
      await panel.waitFor(/\d+ more lines: Space/);
      await letGo();
      panel.press("y");
      await panel.waitFor("Read to the end first");
      expect(panel.text()).not.toContain("payload");

      panel.press("G");
      await panel.waitFor("payload()");
      await letGo();
      panel.press("y");
      await expect.poll(() => panel.commands).toEqual([answer("a1", "allow-once")]);
    },
  );

  test("deny works at once, with the end unread", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, waiting(approval({ code: "home()\n".repeat(200) })));
    panel.press("Enter");
    await panel.waitFor("more lines: Space");
    panel.press("d");
    await expect.poll(() => panel.commands).toEqual([answer("a1", "deny")]);
  });

  test("a request that arrives under a keystroke is not opened or answered by it", async ({
    expect,
    onTestFinished,
  }) => {
    const panel = await show(onTestFinished, idle());
    panel.update(waiting(approval()));
    await panel.waitFor("1 waiting");
    expect(panel.takeWritten()).toContain("\x07");
    await letGo();
    panel.press("y");
    await panel.waitFor("Open a request first");
    expect(panel.commands).toEqual([]);
  });

  test("an arrival ahead of the open request does not take its answer", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, waiting(approval()));
    await openRequest(panel);
    panel.update(waiting(approval({ id: "new" }), approval()));
    await panel.waitFor("Request a1 · 2 of 2");
    panel.press("y");
    await expect.poll(() => panel.commands).toEqual([answer("a1", "allow-once")]);
  });

  test("a paste allows nothing, with brackets or without", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, waiting(approval()));
    await openRequest(panel);
    panel.paste("y");
    await panel.waitFor("Pasted text is not read as keys");
    await letGo();
    panel.press("yes\r");
    await letGo();
    panel.press("d");
    await expect.poll(() => panel.commands).toEqual([answer("a1", "deny")]);
  });

  test.for([
    ["denied in chat", { history: [entry({ id: "a1", decision: { answer: "deny", by: "chat" } })] }],
    ["allowed once by a command", { runs: [run({ id: "a1", decision: { answer: "allow-once", by: "command" } })] }],
    ["expired unanswered", { history: [entry({ id: "a1", decision: { answer: "expired", by: "timeout" } })] }],
    ["cancelled", { history: [entry({ id: "a1", decision: { answer: "cancelled", by: "caller" } })] }],
    ["lost with its Gateway", { cores: [{ id: "c1", client: "openclaw", pid: 1, connected: false }] }],
  ])(
    "an open request says that it was %s, and its key does not pass to the next",
    async ([fate, changes], { expect, onTestFinished }) => {
      const panel = await show(onTestFinished, waiting(approval()));
      await openRequest(panel);
      panel.update(idle({ approvals: [approval({ id: "a2" })], ...changes }));
      await panel.waitFor(`Request a1: ${fate}`);
      panel.press("y");
      await panel.waitFor(`Too late: ${fate}`);
      expect(panel.commands).toEqual([]);
    },
  );

  test("an answer that the core refuses shows the reason", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, { ...waiting(approval()), refusal: "Chat answered first." });
    await openRequest(panel);
    panel.press("y");
    await panel.waitFor("Chat answered first.");
  });

  test("quitting with a request open answers nothing", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, busy());
    await openRequest(panel);
    panel.press("q");
    expect((await panel.exited).exitCode).toBe(0);
    expect(panel.commands).toEqual([]);
  });
});
