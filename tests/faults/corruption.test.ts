import { mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { CLI, cli, cliJson } from "../support/cli.ts";
import { describeWith } from "../support/components.ts";
import { freshHome } from "../support/home.ts";
import { node24, node24Path } from "../support/peers.ts";

const RUN = ["--phone", "virtual"];
const SETTINGS = "config/settings.json";
const OPEN_BLOCKED = 'open_app("Settings")\nprint("opened")';

async function startScript(input) {
  const result = cliJson(RUN, { input });
  await expect.poll(async () => (await cliJson(["status"])).runs).toMatchObject([{ output: "begun\n" }]);
  return { result, id: (await cliJson(["status"])).runs[0].id };
}

// On Node 24, as in a Gateway, since its quick ways to test for a file take this for a missing one.
describeWith(node24, "a file in place of the settings' folder", () => {
  test("is an error, not the default settings", async () => {
    freshHome().write("config", "");
    const { exitCode, stderr } = await execa(node24Path, [CLI, "config", "get", "blockedApps"], { reject: false });
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining("ENOTDIR") });
  });
});

describe("settings that are cut short", () => {
  const CUT = '{"classifierAutoRun": true, "blockedApps": ["com.android.sett';

  test("let no script start, and status says why", async () => {
    const home = freshHome();
    home.write(SETTINGS, CUT);
    const naming = expect.stringContaining(home.path(SETTINGS));
    for (const args of [RUN, ["mcp"], ["resume"]]) {
      expect(await cli(args, { input: OPEN_BLOCKED })).toMatchObject({ exitCode: 1, stdout: "", stderr: naming });
    }
    expect(await cliJson(["status"])).toMatchObject({
      notices: expect.arrayContaining([naming]),
      settings: { classifierAutoRun: { value: false } },
    });
    expect(home.read(SETTINGS)).toBe(CUT);
  });

  test.each([
    ["a blocked app", { blockedApps: ["com.android.settings"] }],
    ["a pause", { paused: true }],
  ])("during a run do not lift %s", async (_rule, settings) => {
    const home = freshHome();
    const go = home.path("go");
    const waitForGo = `import os, time\nwhile not os.path.exists(${JSON.stringify(go)}): time.sleep(0.01)`;
    home.write(SETTINGS, settings);
    const { result } = await startScript(`print("begun")\n${waitForGo}\n${OPEN_BLOCKED}`);
    home.write(SETTINGS, CUT);
    writeFileSync(go, "");
    expect(await result).toMatchObject({ stdout: "begun\n", stderr: expect.stringContaining(home.path(SETTINGS)) });
  });

  test("leave kill working", async () => {
    const home = freshHome();
    const { result, id } = await startScript('print("begun")\nwait(200)');
    home.write(SETTINGS, CUT);
    await cli(["kill", id]);
    expect(await result).toMatchObject({ outcome: "killed" });
  });
});

test("rubbish in the state and cache folders stops nothing", async () => {
  const home = freshHome();
  const first = await cliJson(RUN, { input: "print(1)" });
  const [phone] = readdirSync(home.path("state/leases"));
  for (const [index, text] of ["\0\0\0", "null", "[]", '{"owner": 1, "trace": 1}'].entries()) {
    for (const folder of ["cores", "history", "leases", `leases/${phone}`])
      home.write(`state/${folder}/${index}.json`, text);
    home.write("cache/python.json", text);
  }
  const second = await cliJson(RUN, { input: "print(2)" });
  expect(second).toMatchObject({ exitCode: 0, notes: [] });
  expect(await cliJson(["status"])).toMatchObject({ leases: [], history: [{ id: second.id }, { id: first.id }] });
});

test("a file that a dead process was writing is cleared away, and one that a living one writes is not", async () => {
  const home = freshHome();
  const ended = cli(["--version"]);
  await ended;
  const drafts = (pid) =>
    [SETTINGS, "state/history/1.json", "state/leases/a/1.json"].map((file) => `${file}.${pid}.draft`);
  const all = [ended.pid, process.pid].flatMap(drafts);
  for (const draft of all) home.write(draft, "{");
  await cli(RUN, { input: "pass" });
  expect(all.filter(home.read)).toEqual(drafts(process.pid));
});

test("settings that are a link into another folder stay one", async () => {
  const home = freshHome();
  home.write("dotfiles/settings.json", {});
  mkdirSync(home.path("config"));
  symlinkSync(home.path("dotfiles/settings.json"), home.path(SETTINGS));
  await cli(["pause"]);
  expect(JSON.parse(home.read("dotfiles/settings.json")).paused).toBe(true);
});

describe("two writers", () => {
  test("of history and settings at once lose nothing", async () => {
    freshHome();
    const numbers = ["1", "2", "3"];
    await Promise.all([
      ...numbers.map((number) => cli(RUN, { input: `print(${number}, end="")` })),
      cli(["trust", "-", ...RUN], { input: "home()" }),
      cli(["config", "set", "blockedApps", "com.bank"]),
      cli(["pause"]),
    ]);
    const { history, ...state } = await cliJson(["status"]);
    expect(history.map(({ output }) => output).sort()).toEqual(numbers);
    expect(state).toMatchObject({ paused: true, blockedApps: ["com.bank"], grants: [{ code: "home()" }] });
  });

  test("one that died holding the lock does not keep the next out", async () => {
    const home = freshHome();
    const lock = home.path(`${SETTINGS}.lock`);
    mkdirSync(lock, { recursive: true });
    utimesSync(lock, 0, 0);
    expect(await cli(["pause"])).toMatchObject({ exitCode: 0 });
    expect(readdirSync(join(lock, ".."))).toEqual(["settings.json"]);
  });
});
