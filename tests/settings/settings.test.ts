import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { configFolder } from "../../src/settings/folders.ts";
import { readSettings, settingsPath } from "../../src/settings/settings.ts";
import { cli, cliJson } from "../support/cli.ts";
import { person, startCore } from "../support/core.ts";
import { freshHomeEachTest } from "../support/home.ts";

freshHomeEachTest();

function store(content) {
  mkdirSync(configFolder(), { recursive: true });
  writeFileSync(settingsPath(), typeof content === "string" ? content : JSON.stringify(content));
}

describe("config", () => {
  test("sets, gets and unsets", async () => {
    await cli(["config", "set", "blockedApps", "com.bank, com.mail"]);
    await cli(["config", "set", "names.work", "SERIAL1"]);
    await cli(["config", "set", "allowPasswords", "work"]);
    expect(await cliJson(["config", "get"])).toMatchObject({
      blockedApps: ["com.bank", "com.mail"],
      "names.work": "SERIAL1",
      allowPasswords: ["SERIAL1"],
      telemetry: false,
    });
    await cli(["config", "unset", "blockedApps"]);
    expect(await cliJson(["config", "get", "blockedApps"])).toEqual([]);
  });

  test.each([
    ["telemetri", "true", /no setting.*telemetry/],
    ["telemetry", "perhaps", /neither true nor false/],
    ["adbServers", "rack", /host:port/],
    ["stf.url", "rack", /https/],
    ["names.virtual", "X", /Taken/],
    ["allowPasswords", "true", /for each phone/],
  ])("refuses %s = %s as bad usage", async (key, value, message) => {
    expect(await cli(["config", "set", key, value])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });

  test("turns the resident reader on only for an owner who accepts what it exposes", async () => {
    const refused = await cli(["config", "set", "residentReader", "SERIAL1"]);
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/app.*stays off/s) });
    expect(readSettings().residentReader).toEqual([]);
    await cli(["config", "set", "residentReader", "SERIAL1", "--yes"]);
    expect(readSettings().residentReader).toEqual(["SERIAL1"]);
  });

  test("writers at the same moment lose nothing", async () => {
    const names = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(names.map((name) => cli(["config", "set", `names.${name}`, name.toUpperCase()])));
    expect(Object.keys(readSettings().names).sort()).toEqual(names);
  });
});

describe("the file", () => {
  test("may have a byte order mark and CRLF", () => {
    store('\ufeff{\r\n\t"blockedApps": ["com.bank"]\r\n}\r\n');
    expect(readSettings().blockedApps).toEqual(["com.bank"]);
  });

  test.each(["", "{", "null", '{"blockedApps": "com.bank"}', '{"blockedapps": ["com.bank"]}', '{"version": 2}'])(
    "as %j stops scripts, is named, and is not overwritten",
    async (text) => {
      const { admit } = await startCore();
      store(text);
      await expect(admit("print(1)", { caller: person })).rejects.toThrow(settingsPath());
      const set = await cli(["config", "set", "telemetry", "false"]);
      expect(set).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(settingsPath()) });
      expect(readFileSync(settingsPath(), "utf8")).toBe(text);
    },
  );
});

describe("a change on disk while a core runs", () => {
  test("that allows more counts only once the owner confirms it", async () => {
    const { asks } = await startCore();
    store({ trusted: [{ phone: "virtual", code: "import os", since: 0 }], classifierAutoRun: true });
    await cli(["config", "set", "names.work", "SERIAL1"]);
    expect([await asks("import os"), await asks("print(1)")]).toEqual([true, true]);

    const { approvals } = await cliJson(["status"]);
    const idOf = (text) => approvals.find(({ code }) => code.includes(text)).id;
    await cli(["approve", idOf("import os")]);
    expect([await asks("import os"), await asks("print(1)")]).toEqual([false, true]);
    await cli(["deny", idOf("classifierAutoRun")]);
    expect(readSettings().classifierAutoRun).toBe(false);
  });

  test("that blocks an app counts at once, and removing the file does not lift it", async () => {
    const { admit } = await startCore();
    const open = async () => (await admit('open_app("Settings")', { caller: person })).run();
    store({ blockedApps: ["com.android.settings"] });
    expect((await open()).stderr).toMatch("blocked");
    store({});
    expect((await open()).stderr).toMatch("blocked");
  });
});
