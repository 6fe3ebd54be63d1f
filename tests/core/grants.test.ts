import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { obey } from "../../src/control/commands.ts";
import { takeLease } from "../../src/phone/lease.ts";
import { ScriptRunner } from "../../src/script/runner.ts";
import { cli, cliJson } from "../support/cli.ts";
import { attachPanel, owner, person, startCore } from "../support/core.ts";
import { freshHomeEachTest, scratch } from "../support/home.ts";

freshHomeEachTest();

const PAST_THE_PHONE = "import os";
const scheduled = { caller: { ...owner(), standing: "scheduled" }, chat: undefined };

describe("always allow", () => {
  test("covers that session, and neither another nor a scheduled job in it", async () => {
    const { admit, answered, asks } = await startCore();
    await answered("allow-always", "print(1)");
    expect(await (await admit(PAST_THE_PHONE)).run()).toMatchObject({ outcome: "ok" });
    expect(await asks("print(1)", { caller: owner("other") })).toBe(true);
    await expect(admit("print(1)", scheduled)).rejects.toThrow("needs approval");
    await expect(admit("print(1)", { caller: { ...owner(), standing: "unknown" } })).rejects.toThrow("needs approval");
  });

  test("can be given by the command, and a phone-only script under it is still confined", async () => {
    const { admit } = await startCore();
    await cli(["approve", (await admit(PAST_THE_PHONE)).id, "--always"], { reject: true });
    expect(await (await admit("print(1)")).run()).toMatchObject({ stdout: "1\n", confined: true });
  });

  test("ends with the session, even when it is answered afterwards", async () => {
    const { core, admit, answered, asks } = await startCore();
    const late = await admit("print(1)");
    await answered("allow-always", "print(1)");
    core.endSession("main");
    late.answer("allow-always", "chat");
    await late.run();
    expect(await asks("print(1)")).toBe(true);
  });

  test("once revoked, does not run a script that was waiting for the phone", async () => {
    const { admit, answered } = await startCore();
    await answered("allow-always", "print(1)");
    const lease = await takeLease({ phone: "virtual", holder: "x", runId: "x", signal: new AbortController().signal });
    const result = (await admit("print(2)")).run();
    const { grants } = await cliJson(["status"]);
    expect((await cli(["revoke", grants[0].id])).exitCode).toBe(0);
    lease.release();
    expect(await result).toMatchObject({ outcome: "not-run", stdout: "", notes: [expect.stringMatching(/revoked/)] });
  });

  test("a retired core lets a waiting request finish and takes no other", async () => {
    const { core, admit } = await startCore();
    const waiting = await admit("print(1)");
    const retired = core.retire();
    await expect(admit("print(2)")).rejects.toThrow("reloading");
    waiting.answer("allow-always", "chat");
    expect(await waiting.run()).toMatchObject({ stdout: "1\n" });
    await retired;
    expect((await cliJson(["status"])).cores).toEqual([]);
  });
});

test("a phone-only grant covers confined scripts and nothing else", async () => {
  const { admit, asks } = await startCore();
  const reaching = await admit(PAST_THE_PHONE);
  expect((await cli(["approve", reaching.id, "--phone-only"])).stderr).toMatch("cannot take");
  const first = await admit("print(1)");
  expect((await cli(["approve", first.id, "--phone-only"])).exitCode).toBe(0);
  expect(await (await admit("print(2)")).run()).toMatchObject({ stdout: "2\n", confined: true });
  expect(await asks(PAST_THE_PHONE)).toBe(true);
});

describe("auto-run", () => {
  const host = (value) => ({ autoRun: { source: "the host", get: () => value, set: async () => {} } });

  test("runs a phone-only script confined, and asks about the rest with the reason", async () => {
    const { admit } = await startCore(host(true));
    expect(await (await admit("print(1)", scheduled)).run()).toMatchObject({ stdout: "1\n", confined: true });
    expect((await admit(PAST_THE_PHONE)).prompt.description).toMatch(/imports os.*\n`import os`$/);
  });

  test("does not serve a caller of unknown origin, and nor does a trusted script", async () => {
    const { admit } = await startCore(host(true));
    await cli(["trust", "-", "--phone", "virtual"], { input: "print(1)", reject: true });
    await expect(admit("print(1)", { caller: { ...owner(), standing: "unknown" } })).rejects.toThrow("needs approval");
  });

  test.each(["approve", "deny"])("that appears in the host's file waits for the owner to %s it", async (verb) => {
    let value = false;
    const set = async (next) => {
      value = next;
    };
    const { asks } = await startCore({ autoRun: { source: "the host", get: () => value, set } });
    value = true;
    expect(await asks("print(1)")).toBe(true);
    const { approvals } = await cliJson(["status"]);
    expect(approvals).toMatchObject([{ kind: "setting", who: "the host" }]);
    await cli([verb, approvals[0].id], { reject: true });
    expect([value, await asks("print(1)")]).toEqual([verb === "approve", verb === "deny"]);
  });

  test("where nothing can be confined, it says so and nothing claims to be", async () => {
    vi.spyOn(ScriptRunner.prototype, "confinement").mockResolvedValue({ available: false, reason: "no Landlock" });
    onTestFinished(() => vi.restoreAllMocks());
    const { admit } = await startCore(host(true));
    expect(await (await admit("print(1)")).run()).toMatchObject({ outcome: "ok", confined: false });
    expect((await admit("shell('id')")).prompt).toBeDefined();
    expect((await cliJson(["status"])).notices).toContainEqual(expect.stringMatching(/allow-list alone: no Landlock/));
    await expect(admit("pass", { caller: person, confined: true })).rejects.toThrow("cannot confine");
  });

  test("leaves less room for a script that asks", async () => {
    const code = `open("${"a".repeat(490)}")`;
    expect(await (await startCore(host(false))).asks(code)).toBe(true);
    await expect((await startCore(host(true))).admit(code)).rejects.toThrow("Split");
  });

  test.each([
    ["1", false, false],
    ["0", true, true],
    ["maybe", true, true],
  ])("the variable %s wins over the setting %s", async (variable, setting, asked) => {
    vi.stubEnv("PHONE_HARNESS_CLASSIFIER_AUTO_RUN", variable);
    expect(await (await startCore(host(setting))).asks("print(1)")).toBe(asked);
  });

  test("the toggle goes to the host's setting", async () => {
    let value = false;
    const set = async (next) => {
      value = next;
    };
    const { asks } = await startCore({ autoRun: { source: "the host", get: () => value, set } });
    await cli(["config", "set", "classifierAutoRun", "true"]);
    expect((await cliJson(["status"])).settings.classifierAutoRun).toMatchObject({ value: true, source: "the host" });
    expect(await asks("print(1)")).toBe(false);
  });
});

describe("a trusted script", () => {
  test("runs from a scheduled job until a character changes or it is revoked", async () => {
    const { admit } = await startCore();
    const file = join(scratch(), "job.py");
    writeFileSync(file, "\ufeffimport os\r\nprint(1)\r\n");
    expect((await cli(["trust", file, "--phone", "virtual"])).exitCode).toBe(0);
    expect(await (await admit("import os\nprint(1)", scheduled)).run()).toMatchObject({ stdout: "1\n" });
    await expect(admit("import os\nprint(2)", scheduled)).rejects.toThrow("needs approval");

    const { grants } = await cliJson(["status"]);
    expect(grants).toMatchObject([{ scope: "trusted", phone: "virtual" }]);
    await cli(["revoke", grants[0].id]);
    await expect(admit("import os\nprint(1)", scheduled)).rejects.toThrow("needs approval");
  });

  test("can come from history, outlives the core, and is still refused to a non-owner", async () => {
    const first = await startCore();
    const panel = await attachPanel();
    const { id } = await first.answered("deny", "print(1)");
    await obey(panel, { type: "trust", id }, "panel");
    await first.core.close();
    const { admit, asks } = await startCore();
    expect(await asks("print(1)")).toBe(false);
    await expect(admit("print(1)", { caller: { standing: "stranger", label: "guest" } })).rejects.toThrow("owner");
  });
});

describe("agent_helpers.py", () => {
  const write = (value) =>
    writeFileSync(join(process.env.PH_AGENT_WORKSPACE, "agent_helpers.py"), `def mine():\n    return ${value}\n`);

  test("each new version is shown and approved, whatever was granted", async () => {
    const { admit, answered, asks } = await startCore();
    write(1);
    await answered("allow-always", "print(0)");
    const first = await admit("print(mine())");
    expect(first.prompt.description).toMatch(/agent_helpers\.py.*return 1/s);
    write(2);
    first.answer("allow-once", "chat");
    expect(await first.run()).toMatchObject({ stdout: "1\n" });
    expect(await asks("print(mine())")).toBe(true);
    write(1);
    expect(await asks("print(mine())")).toBe(false);
  });

  test("a workspace .env changes no setting", async () => {
    writeFileSync(join(process.env.PH_AGENT_WORKSPACE, ".env"), "PHONE_HARNESS_CLASSIFIER_AUTO_RUN=1\n");
    expect(await (await startCore()).asks("print(1)")).toBe(true);
  });
});
