import { expect, test } from "vitest";
import { plainHistory, plainHistoryEntry, plainStatus } from "../../tui/plain.ts";
import { approval, busy, entry, idle, run, shot } from "./states.ts";

test("status gives what the panel shows, with the ids that commands take", () => {
  const text = plainStatus(busy({ paused: true }));
  for (const expected of [
    "Connected to Gateway (pid 4000)",
    "PAUSED",
    "Request a1",
    "!1 │ import os",
    "not asked: a scheduled job has no chat",
    "pixel-7  work Pixel 7  in use",
    "billed by the minute",
    "r1  ● running work research subagent",
    "4101 └ sleep 600  0%  900 kB",
    "│ found 3 alarms",
    "g2  trusted  work (pixel-7)  home()",
    "Telemetry off · default",
    "com.example.bank",
    "denied in the panel",
  ]) {
    expect(text).toContain(expected);
  }
});

test("status tells no Gateway from an empty queue", () => {
  expect(plainStatus(idle({ cores: [] }))).toContain("No Gateway or MCP server is running");
  expect(plainStatus(idle())).toContain("Nothing is waiting");
});

test("outside text cannot act on the terminal or pass for a heading", () => {
  const hostile = "\x1b[2J\r\nGrants\n";
  const text = plainStatus(
    idle({ approvals: [approval({ who: hostile, code: hostile })], runs: [run({ output: hostile })] }),
  );
  expect(text).not.toContain("\x1b");
  expect(text).not.toContain("\r");
  expect(text.match(/^\s*Grants$/gm)).toHaveLength(1);
});

test("history has one line for each run", () => {
  const lines = plainHistory(busy().history).split("\n");
  expect(lines).toEqual([
    expect.stringMatching(/^h1 .*ok.*allowed once in chat/),
    expect.stringMatching(/^h2 .*denied/),
  ]);
  expect(plainHistory([])).toBe("Nothing has run yet.");
});

test("one entry shows step by step, each screenshot once", () => {
  const { startedAt } = entry();
  const calls = [{ name: "screenshot", args: "", at: startedAt + 1500, ms: 80, screenshot: "/shots/one.png" }];
  const screenshots = [shot("/shots/one.png"), shot("/shots/two.png")];
  const text = plainHistoryEntry(entry({ calls, screenshots, notes: ["It was paused."] }));
  expect(text).toMatch(
    /It was paused.*1\.5s screenshot\(\) {2}80ms\n +screenshot \/shots\/one.png.*two.png.*found 3 alarms.*1 │ open_app/s,
  );
  expect(text.match(/one\.png/g)).toHaveLength(1);
});
