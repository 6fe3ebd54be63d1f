import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { answerRequest, openRequest } from "../support/terminal.ts";
import { show } from "./show.ts";
import { approval, busy, entry, grant, idle, run } from "./states.ts";

function cellsOf(panel) {
  const buffer = panel.screen.buffer.active;
  return panel
    .lines()
    .flatMap((_, row) => Array.from({ length: panel.screen.cols }, (_, x) => buffer.getLine(row).getCell(x)));
}

/** Every row between the header and the footer ends in a border, in the last column. */
function isWhole(panel) {
  const buffer = panel.screen.buffer.active;
  const edge = (row) =>
    buffer
      .getLine(row)
      .getCell(panel.screen.cols - 1)
      .getChars();
  const rows = panel.lines();
  return (
    rows[0].includes("Phone Harness") &&
    rows.at(-1).includes("q quit") &&
    rows.slice(2, -2).every((_, row) => /[│╮╯]/.test(edge(row + 2)))
  );
}

describe("the terminal", () => {
  test("a large one shows everything at once", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, busy({ notices: ["Calls are cut at 10 minutes."] }));
    for (const text of [
      /main agent +\d:\d\d left/,
      /!1 │ import os/,
      /work Pixel 7 +in use/,
      /held by research subagent +\d:\d\d/,
      /waiting mail agent/,
      /1\dm left · billed by the minute/,
      /4100 python3 script +12% +14 MB/,
      /4101 └ sleep 600/,
      /open_app\("Clock"\) +412ms/,
      /│ found 3 alarms/,
      /Screenshot/,
      /phone-only main agent +work/,
      /trusted home\(\)/,
      /Telemetry off · default/,
      /Blocked +com.example.bank/,
      /Calls are cut at 10 minutes/,
      /denied open_app/,
    ]) {
      expect(panel.text()).toMatch(text);
    }
  });

  test("reflows as it is resized, and never scrolls", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, busy());
    for (const [columns, rows] of [
      [100, 30],
      [80, 24],
      [60, 20],
      [200, 20],
      [61, 60],
      [220, 70],
    ]) {
      panel.resize(columns, rows);
      await expect.poll(() => isWhole(panel), { message: `${columns}x${rows}` }).toBe(true);
      expect(panel.text()).toContain("main agent");
    }
  });

  test("takes no answer while it is too small to read in", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, busy());
    await openRequest(panel);
    panel.resize(30, 6);
    await panel.waitFor("The panel needs");
    panel.press("y\x1b[Iq");
    await panel.exited;
    expect(panel.commands).toEqual([]);
  });

  test("tells no Gateway yet from an empty queue and from a lost Gateway", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, idle({ cores: [] }));
    expect(panel.text()).toMatch(/waiting for a Gateway or an MCP client.*No agent is connected/s);
    panel.update(idle());
    await panel.waitFor(/Gateway \(pid 4000\).*Nothing is waiting/s);
    panel.update(idle({ cores: [{ ...idle().cores[0], connected: false }] }));
    await panel.waitFor(/LOST Gateway \(pid 4000\).*Unknown: Gateway lost/s);
  });

  test("shows a reservation whose stop is not confirmed", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, idle({ leases: [{ ...busy().leases[0], reserved: true }] }));
    expect(panel.text()).toMatch(/reserved.*its stop is not confirmed/s);
  });

  test("escape sequences stay text wherever they come from", async ({ onTestFinished }) => {
    const hostile = "\x1b]0;title\x07\x1b[8m\u202e\uE000";
    const usage = { pid: 1, depth: 0, command: hostile, cpuPercent: 0, memoryBytes: 0 };
    const calls = [{ name: hostile, args: hostile, at: 0, error: hostile }];
    const panel = await show(
      onTestFinished,
      idle({
        cores: [{ id: "c1", client: hostile, pid: 1, connected: true }],
        approvals: [approval({ id: hostile, who: hostile, code: hostile, reasons: [{ line: 1, text: hostile }] })],
        phones: [{ id: "pixel-7", name: hostile, kind: "android", model: hostile, state: hostile }],
        runs: [run({ who: hostile, output: hostile, processes: [usage], calls })],
        grants: [grant({ who: hostile })],
        history: [entry({ code: hostile })],
        blockedApps: [hostile],
        notices: [hostile],
      }),
    );
    expect(panel.text()).toContain("!1 │ \\u{1B}]0;title\\u{7}\\u{1B}[8m\\u{202E}\\u{E000}");
    const written = panel.takeWritten();
    for (const raw of ["\x1b]", "\x1b[8m", "\u202e", "\uE000"]) expect(written).not.toContain(raw);
  });

  test("wide characters leave the borders in place", async ({ onTestFinished }) => {
    const wide = "設定を開く é ".repeat(30);
    const panel = await show(
      onTestFinished,
      idle({ approvals: [approval({ who: wide, code: `"${wide}"; end()` })], runs: [run({ output: wide })] }),
    );
    await panel.waitFor("end()");
    expect(isWhole(panel)).toBe(true);
  });

  test("writes nothing while nothing changes, and only the row that does", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, idle({ history: [entry()] }));
    await sleep(1000);
    panel.takeWritten();
    panel.update(idle({ history: [entry()] }));
    await sleep(1200);
    panel.update(idle({ history: [entry()], blockedApps: ["com.example.bank"] }));
    await panel.waitFor("com.example.bank");
    const written = panel.takeWritten();
    expect(written).not.toContain("Approvals");
    expect(written).not.toContain("[2J");
  });

  test("stays usable with 50 phones at work", async ({ onTestFinished }) => {
    const ids = Array.from({ length: 50 }, (_, index) => `rack-${index + 1}`);
    const state = idle({
      approvals: [approval()],
      phones: ids.map((id) => ({ id, kind: "android", model: "Pixel", state: "ready" })),
      leases: ids.map((id) => ({
        id,
        holder: "you",
        runId: `run-${id}`,
        since: Date.now(),
        reserved: false,
        waiting: [],
      })),
      runs: ids.map((id) => run({ id: `run-${id}`, phone: id })),
    });
    const panel = await show(onTestFinished, state, { columns: 120, rows: 36 });
    panel.press("2");
    await panel.waitFor("> rack-1 ");
    panel.press("G");
    await panel.waitFor(/> rack-50 .*50 of 50/s);
    expect(panel.text()).toContain("Run run-rack-50");
    expect(isWhole(panel)).toBe(true);
    await answerRequest(panel, "deny");
    await expect.poll(() => panel.commands).toHaveLength(1);
  });

  test("keeps the theme's own background and uses only its sixteen colours", async ({ onTestFinished }) => {
    const cells = cellsOf(await show(onTestFinished, busy({ approvals: [] })));
    expect(cells.some((cell) => cell.isFgPalette())).toBe(true);
    expect(cells.every((cell) => cell.isBgDefault() && !cell.isFgRGB() && cell.getFgColor() < 16)).toBe(true);
  });

  test("NO_COLOR leaves no colour, and marks the selection", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, busy({ paused: true }), { env: { NO_COLOR: "1" } });
    expect(cellsOf(panel).every((cell) => cell.isFgDefault() && cell.isBgDefault())).toBe(true);
    expect(panel.text()).toContain("> main agent");
  });

  test("a screen reader gets no borders and no ticking clocks, and can answer", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, busy(), { env: { INK_SCREEN_READER: "true" } });
    expect(panel.text()).toMatch(/main agent +until \d\d:\d\d/);
    expect(panel.text()).not.toMatch(/[╭─╯]| left/);
    await answerRequest(panel, "allowOnce");
    await expect.poll(() => panel.commands).toHaveLength(1);
  });

  test.for([
    ["q", (panel) => panel.press("q")],
    ["Ctrl+C", (panel) => panel.press("Ctrl+C")],
    ["SIGTERM", (panel) => process.kill(panel.pid, "SIGTERM")],
    ["SIGHUP", (panel) => process.kill(panel.pid, "SIGHUP")],
    ["a crash", (panel) => panel.update({ crash: "out of luck" }), "out of luck"],
    ["a state that cannot be drawn", (panel) => panel.update(idle({ grants: null })), "TypeError"],
  ])("is given back after %s", async ([, end, said = ""], { onTestFinished }) => {
    const panel = await show(onTestFinished, busy(), { env: { CI: "true" } });
    expect(panel.screen.buffer.active.type).toBe("alternate");
    panel.takeWritten();
    end(panel);
    await panel.exited;
    expect(panel.screen.buffer.active.type).toBe("normal");
    expect(panel.screen.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
    expect(panel.takeWritten()).toContain("\x1b[?25h");
    expect(panel.text()).toContain(said);
  });
});
