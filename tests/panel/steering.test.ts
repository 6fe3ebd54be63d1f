import { describe, test } from "vitest";
import { confirm, letGo, openRequest } from "../support/terminal.ts";
import { show } from "./show.ts";
import { busy, entry, idle, run, toggles } from "./states.ts";

describe.concurrent("steering", () => {
  test("kill names its target and starts on Cancel", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, busy());
    panel.press("x");
    await panel.waitFor("> Cancel <");
    expect(panel.text()).toContain("Kill run r1?");
    expect(panel.text()).toContain("research subagent on work (pixel-7)");
    await letGo();
    panel.press("Enter");
    await panel.waitForGone("Kill run r1?");
    expect(panel.commands).toEqual([]);
    await confirm(panel, "kill");
    await expect.poll(() => panel.commands).toEqual([{ type: "kill", id: "r1" }]);
  });

  test("the target stays the same when rows move", async ({ expect, onTestFinished }) => {
    const runs = (...ids) => idle({ runs: ids.map((id) => run({ id, who: `agent ${id}` })) });
    const panel = await show(onTestFinished, runs("r1", "r2"));
    panel.press("3");
    await panel.waitFor(/> ● running work agent r1/);
    panel.press("j");
    await panel.waitFor("Run r2");
    panel.update(runs("r0", "r1", "r2"));
    await panel.waitFor("agent r0");
    panel.press("x");
    await panel.waitFor("Kill run r2?");
    panel.update(runs("r3"));
    await panel.waitFor("agent r3");
    panel.press("Right");
    await letGo();
    panel.press("Enter");
    await expect.poll(() => panel.commands).toEqual([{ type: "kill", id: "r2" }]);
  });

  test("a grant is revoked by its id, after a question", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, busy());
    panel.press("4");
    await panel.waitFor("confined scripts run on this phone unasked");
    panel.press("Down");
    await panel.waitFor("This exact script");
    await confirm(panel, "revoke");
    await expect.poll(() => panel.commands).toEqual([{ type: "revoke", id: "g2" }]);
  });

  test("a script is trusted only once it is open, and that answers nothing", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, busy());
    panel.press("T");
    await panel.waitFor("Open a request or a history entry first");
    await openRequest(panel);
    await confirm(panel, "trust");
    await expect.poll(() => panel.commands).toEqual([{ type: "trust", id: "a1" }]);
  });

  test.for([
    ["autoRun", "c", "classifierAutoRun"],
    ["telemetry", "t", "telemetry"],
  ])("turning %s on asks, and turning it off does not", async ([action, key, name], { expect, onTestFinished }) => {
    const panel = await show(onTestFinished, idle());
    await confirm(panel, action);
    panel.update(idle({ settings: toggles({ value: true }, { value: true }) }));
    await panel.waitFor(/Auto-run +ON +· OpenClaw setting/);
    panel.press(key);
    await expect.poll(() => panel.commands).toEqual([true, false].map((value) => ({ type: "toggle", name, value })));
  });

  test("a toggle that a variable fixes says so", async ({ expect, onTestFinished }) => {
    const panel = await show(
      onTestFinished,
      idle({ settings: toggles({ source: "DO_NOT_TRACK", fixed: "DO_NOT_TRACK is set." }) }),
    );
    expect(panel.text()).toContain("fixed by DO_NOT_TRACK");
    panel.press("t");
    await panel.waitFor("Telemetry cannot be changed here. DO_NOT_TRACK is set.");
    expect(panel.commands).toEqual([]);
  });

  test("pause is unmistakable, and the same key resumes", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, busy(), { columns: 60, rows: 20 });
    panel.press("p");
    await panel.waitFor("Sent pause");
    panel.update(busy({ paused: true }));
    await panel.waitFor("PAUSED  Scripts hold at their next action. p resumes.");
    await letGo();
    panel.press("p");
    await expect.poll(() => panel.commands).toEqual([true, false].map((paused) => ({ type: "pause", paused })));
  });

  test("a read-only panel offers and sends nothing", async ({ expect, onTestFinished }) => {
    const panel = await show(onTestFinished, busy(), { args: ["--read-only"] });
    expect(panel.text()).not.toMatch(/kill|pause/);
    panel.press("Enter");
    await panel.waitFor("1 of 2 ·");
    await letGo();
    panel.press("y");
    await panel.waitFor("This panel is read-only");
    expect(panel.commands).toEqual([]);
  });

  test("a search narrows history, and Enter shows that run step by step", async ({ expect, onTestFinished }) => {
    const calls = [
      { name: "screenshot", args: "", at: Date.now(), ms: 80, screenshot: "/shots/one.png" },
      { name: "tap_text", args: '"Pay"', at: Date.now(), ms: 30, error: "No such text" },
    ];
    const history = [entry(), entry({ id: "h2", code: 'tap_text("Pay")', outcome: "failed", exitCode: 1, calls })];
    const panel = await show(onTestFinished, idle({ history }));
    panel.press("6");
    await panel.waitFor("> ✓ ok");
    panel.press("/");
    await panel.waitFor("Enter keep");
    panel.paste("pay");
    await panel.waitForGone("✓ ok");
    panel.press("Enter");
    await panel.waitForGone("Enter keep");
    panel.press("Enter");
    await panel.waitFor(/Steps.*screenshot\(\).*80ms.*\/shots\/one.png.*failed 30ms.*No such text.*Script/s);
    expect(panel.text()).toMatch(/exit 1.*allowed once in chat/s);
  });

  test("help lists the keys with their commands", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, idle());
    panel.press("?");
    await panel.waitFor(/A +Allow it, and every later script.*phone-harness approve ID --always/);
    panel.press("Esc");
    await panel.waitFor("Nothing is waiting");
  });
});
