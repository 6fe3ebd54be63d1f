import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { cli, cliJson } from "../support/cli.ts";
import { freshHomeEachTest, scratch } from "../support/home.ts";

freshHomeEachTest();

const ON_VIRTUAL = ["--phone", "virtual"];
const EXAMPLE = 'ensure_device()\nopen_app("Settings")\nwait_stable()\nprint([o["text"] for o in screen()][:12])\n';

function saved(content) {
  const path = join(scratch(), "script.py");
  writeFileSync(path, content);
  return path;
}

describe("run", () => {
  test("takes a script from standard input, a dash or a file, with or without its name", async () => {
    const results = await Promise.all([
      cli(ON_VIRTUAL, { input: EXAMPLE }),
      cli(["run", "-", ...ON_VIRTUAL], { input: EXAMPLE }),
      cli([saved(EXAMPLE), ...ON_VIRTUAL]),
    ]);
    for (const result of results)
      expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("'Battery'") });
  });

  test("gives the script's exit status, its own line numbers and what it printed first", async () => {
    expect((await cli(ON_VIRTUAL, { input: "import sys\nsys.exit(7)" })).exitCode).toBe(7);
    expect(await cliJson(ON_VIRTUAL, { input: 'print("before")\n\n1 / 0' })).toMatchObject({
      ...{ exitCode: 1, stdout: "before\n", stderr: expect.stringMatching(/line 3.*ZeroDivisionError/s) },
      ...{ images: [], timedOut: false, stopConfirmed: true },
    });
  });

  test("stops at the timeout, and on Ctrl-C", async () => {
    const timedOut = await cli([...ON_VIRTUAL, "--timeout", "0.5"], { input: "while True: pass" });
    expect(timedOut).toMatchObject({ exitCode: 137, stderr: expect.stringMatching("timed out after 0.5 s") });
    const running = cli(ON_VIRTUAL, { input: 'print("up")\nwait(200)' });
    running.stdout.once("data", () => running.kill("SIGINT"));
    expect(await running).toMatchObject({ stdout: "up", stderr: expect.stringMatching("cancelled") });
    expect((await cliJson(["status"])).leases).toEqual([]);
  });

  test("--confined keeps any script from files and adb shell", async () => {
    const secret = saved("secret");
    for (const input of [`print(open(${JSON.stringify(secret)}).read())`, 'print(shell("echo secret"))']) {
      expect(await cliJson(ON_VIRTUAL, { input })).toMatchObject({ stdout: expect.stringContaining("secret") });
      const confined = await cliJson([...ON_VIRTUAL, "--confined"], { input });
      expect(confined).toMatchObject({ stdout: "", stderr: expect.stringContaining("PermissionError") });
    }
  });

  test.each([
    ["CRLF and a byte order mark", "\ufeffif True:\r\n\tprint('é')\r\n"],
    ["an indented block", "    if True:\n        print('é')\n"],
    ["a Markdown fence", "```python\nprint('é')\n```\n"],
  ])("runs a script saved with %s", async (_, content) => {
    expect(await cli([saved(content), ...ON_VIRTUAL])).toMatchObject({ exitCode: 0, stdout: "é" });
  });
});

describe("bad input gets one clear message", () => {
  test.each([
    ["an empty script", ON_VIRTUAL, "\n", 1, /empty/],
    ["a syntax error", ON_VIRTUAL, "print(1)\nprint(", 1, /line 2/],
    ["a script past the limit", ON_VIRTUAL, "#".repeat(5_000_000), 1, /100 kB.*Split/],
    ["UTF-16", ON_VIRTUAL, Buffer.from("\ufeffprint(1)", "utf16le"), 1, /Save it as UTF-8/],
    ["Windows-1252", ON_VIRTUAL, Buffer.from("print('é')", "latin1"), 1, /Save it as UTF-8/],
    ["a timeout out of range", ["--timeout", "1801"], "pass", 2, /at most 1800/],
    ["a timeout that is no number", ["--timeout", "soon"], "pass", 2, /at most 1800/],
    ["an unknown option", ["--fone", "x"], "pass", 2, /--phone/],
    ["a misspelt command", ["pannel"], "", 2, /no such file or command/],
    ["an unknown app", ON_VIRTUAL, 'open_app("Calc")', 1, /nothing was started.*nearest.*calculator/],
    ["a fence with text around it", ON_VIRTUAL, "Run this:\n```python\nhome()\n```", 1, /Markdown fence/],
    ["no adb", [], "ensure_device()", 1, /adb.*doctor/],
    ["an id that nothing has", ["approve", "0123456789"], "", 1, /status/],
  ])("%s", async (_, args, input, exitCode, message) => {
    const result = await cli(args, { input });
    expect(result).toMatchObject({ exitCode, stdout: "", stderr: expect.stringMatching(message) });
    expect(result.stderr).not.toMatch(/^\s+at /m);
  });

  test("no Python", async () => {
    const result = await cli(ON_VIRTUAL, { input: "pass", env: { PATH: scratch() } });
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/Python 3\.9/) });
  });

  test("a state folder that cannot be written, and the script does not run", async () => {
    const home = join(scratch(), "home");
    mkdirSync(home);
    writeFileSync(join(home, "state"), "");
    vi.stubEnv("PHONE_HARNESS_HOME", home);
    expect(await cliJson(ON_VIRTUAL, { input: "print(1)" })).toMatchObject({
      exitCode: 1,
      stdout: "",
      stderr: expect.stringMatching(/Cannot write.*PHONE_HARNESS_HOME/),
    });
  });
});

describe("check", () => {
  test("passes a phone script, and runs nothing", async () => {
    const mark = join(scratch(), "ran");
    expect(await cliJson(["check"], { input: EXAMPLE })).toMatchObject({
      phoneOnly: true,
      problems: [],
      fitsChat: true,
    });
    const reaching = await cliJson(["check"], { input: `open(${JSON.stringify(mark)}, "w")` });
    expect(reaching).toMatchObject({ phoneOnly: false, reasons: [expect.stringContaining("open")] });
    expect(existsSync(mark)).toBe(false);
  });

  test("reports problems and length", async () => {
    const { stdout, exitCode } = await cli(["check"], { input: `tap_txt("${"a".repeat(500)}")` });
    expect(stdout).toMatch(/tap_text.*too long/s);
    expect(exitCode).toBe(1);
  });
});

test("the demo shows the whole flow with no adb and no terminal, but only with --yes", async () => {
  const { stdout, exitCode } = await cli(["demo", "--yes"]);
  expect(stdout).toMatch(/Run on virtual.*'Battery'.*\[the image\].*denied/s);
  expect(exitCode).toBe(0);
  expect(await cli(["demo"])).toMatchObject({ exitCode: 2, stdout: "" });
});

test("without a terminal, the panel prints the state once", async () => {
  expect((await cli(["panel"])).stdout).toBe((await cli(["status"])).stdout);
});

test("--json prints one value on bad usage too, and `check` keeps its fields for an empty script", async () => {
  expect(await cliJson(["run", "--timeout", "0"])).toEqual({ error: expect.stringContaining("1800") });
  expect(await cliJson(["check"])).toMatchObject({ phoneOnly: false, problems: [expect.stringContaining("empty")] });
});

test("the package's idioms work: its transport module, and RuntimeError for a timeout", async () => {
  const input = `from phone_harness import transport
try: shell("sleep 5", timeout=0.05)
except RuntimeError as error: print(isinstance(error, TimeoutError), "tree" in transport.OPS)
second = find_text("e")[1]
print(tap_text("e", index=1) == second)`;
  expect((await cli(ON_VIRTUAL, { input })).stdout).toBe("True True\nTrue");
});
