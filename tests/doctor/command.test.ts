import { readFileSync } from "node:fs";
import sharp from "sharp";
import { expect, test, vi } from "vitest";
import { pass } from "../../src/doctor/check.ts";
import { CHECKS } from "../../src/doctor/checklist.ts";
import { examine } from "../../src/doctor/examine.ts";
import { HarnessError } from "../../src/errors.ts";
import { packagePath } from "../../src/package-path.ts";
import { newComputer } from "./support.ts";

const IDS = CHECKS.map(({ id }) => id);

test("it ends with a real screenshot and the times, and leaves the agent's helpers unloaded", async () => {
  const computer = await newComputer();
  computer.home.write("workspace/agent_helpers.py", "raise SystemExit('loaded')");
  const { stdout, exitCode } = await computer.doctor(["--phone", "virtual"], {
    PH_AGENT_WORKSPACE: computer.home.path("workspace"),
  });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^\[ ok \] node\n\[ ok \] python\n\[warn\] tesseract: .*\n +Fix: /);
  expect(stdout).not.toContain("accessibility");
  const [, path] = /screenshot \d+ ms, read \d+ ms\. Saved as (\S+)\n\n\d+ passed/.exec(stdout);
  expect(await sharp(path).metadata()).toMatchObject({ format: "png", width: 1080 });
});

test("--json gives every check in order, and those behind a failure are skipped", async () => {
  const { stdout, exitCode } = await (await newComputer()).doctor(["--json"]);
  const { checks } = JSON.parse(stdout);
  expect(exitCode).toBe(1);
  expect(checks.map(({ id }) => id)).toEqual(IDS);
  for (const check of checks) expect(Object.keys(check)).toEqual(["id", "status", "detail", "fix"]);
  expect(checks.filter(({ status }) => status === "fail").map(({ id }) => id)).toEqual(["adb"]);
  expect(checks.at(-1)).toMatchObject({ status: "skip", detail: "Needs adb first." });
});

test("checks can be listed and run by name, and warnings fail only with --strict", async () => {
  const { doctor, checks } = await newComputer();
  expect((await doctor(["--list"])).stdout.split("\n")).toEqual(IDS);
  expect(Object.keys(await checks(["--only", "tesseract,node"]))).toEqual(["exitCode", "node", "tesseract"]);
  expect((await doctor(["--only", "tesseract"])).exitCode).toBe(0);
  expect((await doctor(["--only", "tesseract", "--strict"])).exitCode).toBe(1);
  expect((await doctor(["--only", "node", "--verbose"])).stdout).toContain(process.version);
  expect(await doctor(["--only", "nod"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("node, ") });
  expect((await doctor(["windows"])).exitCode).toBe(2);
});

test("an old Node, no Python, damaged settings and an unwritable state folder each fail", async () => {
  const computer = await newComputer({ python: false });
  computer.pretend('Object.defineProperty(process.versions, "node", { value: "20.1.0" })');
  computer.home.write("config/settings.json", "{");
  computer.home.write("state", "a file");
  const failing = (text) => ({ status: "fail", detail: expect.stringContaining(text) });
  expect(await computer.checks(["--phone", "virtual"])).toMatchObject({
    exitCode: 1,
    node: failing(">=20.19"),
    python: failing("Python 3.9"),
    settings: failing("settings.json"),
    "state-folder": failing("PHONE_HARNESS_HOME"),
    confinement: { status: "skip" },
    screenshot: { status: "skip" },
  });
});

test("a system that cannot confine is a warning", async () => {
  const computer = await newComputer();
  computer.pretend('Object.defineProperty(process, "platform", { value: "freebsd" })');
  expect(await computer.checks(["--only", "confinement"])).toMatchObject({
    exitCode: 0,
    confinement: { status: "warn" },
  });
});

test("a pause is reported, and no screenshot waits for its end", async () => {
  const computer = await newComputer();
  computer.home.write("config/settings.json", { paused: true });
  expect(await computer.checks(["--phone", "virtual", "--only", "settings,screenshot"])).toMatchObject({
    settings: { status: "warn", fix: "phone-harness resume" },
    screenshot: { status: "skip" },
  });
});

test("checks run together, report in order, and one that hangs or crashes is never a pass", async () => {
  vi.useFakeTimers();
  const never = () => new Promise(() => {});
  const started = vi.fn(async () => pass("fine"));
  const checks = [
    { id: "hangs", vital: true, run: never },
    { id: "crashes", run: async () => null.property },
    { id: "refuses", vital: true, run: () => Promise.reject(new HarnessError("Do this.")) },
    { id: "quick", run: started },
  ];
  const slow = vi.fn();
  const examined = examine(checks, undefined, { slow });
  await vi.advanceTimersByTimeAsync(1);
  expect(started).toHaveBeenCalled();
  await vi.runAllTimersAsync();
  vi.useRealTimers();
  expect(slow.mock.calls).toEqual([["hangs"]]);
  expect(await examined).toMatchObject([
    { id: "hangs", status: "fail", detail: "Could not check: no answer within 45 s" },
    { id: "crashes", status: "warn", shareable: "the check crashed" },
    { id: "refuses", status: "fail", detail: "Do this." },
    { id: "quick", status: "pass" },
  ]);
});

test("each check comes after those that it needs, and install.md names them all", () => {
  const manual = readFileSync(packagePath("install.md"), "utf8");
  for (const [index, { id, needs = [] }] of CHECKS.entries()) {
    expect(IDS.slice(0, index)).toEqual(expect.arrayContaining(needs));
    expect(manual).toContain(`\`${id}\``);
  }
});
