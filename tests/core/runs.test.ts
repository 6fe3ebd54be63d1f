import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import sharp from "sharp";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readHistory } from "../../src/control/history.ts";
import { ScreenshotFolder } from "../../src/core/screenshots.ts";
import { parseToolArguments, toolContent } from "../../src/core/tool.ts";
import { listLeases, takeLease } from "../../src/phone/lease.ts";
import { ScriptRunner } from "../../src/script/runner.ts";
import { cli, cliJson } from "../support/cli.ts";
import { attachPanel, person, startCore } from "../support/core.ts";
import { freshHomeEachTest, scratch } from "../support/home.ts";

freshHomeEachTest();

async function runner() {
  const { admit } = await startCore();
  return async (code, request = {}, progress = {}) => (await admit(code, { caller: person, ...request })).run(progress);
}

describe("stopping", () => {
  test("a timeout keeps what was printed and frees the phone", async () => {
    const run = await runner();
    await run("pass");
    const result = await run('print("so far")\nwhile True: pass', { timeoutSeconds: 2 });
    expect(result).toMatchObject({ outcome: "timed-out", timedOut: true, stdout: "so far\n", stopConfirmed: true });
    expect(listLeases()).toEqual([]);
  });

  test("kill stops a script that waits in a helper, and its child", async () => {
    const run = await runner();
    const panel = await attachPanel();
    const result = run('import subprocess\nprint(subprocess.Popen(["sleep", "600"]).pid)\nwait(200)');
    await expect.poll(() => panel.state().runs[0]?.processes.at(-1)?.command).toMatch("sleep 600");
    expect((await cli(["kill", panel.state().runs[0].id])).exitCode).toBe(0);
    const { outcome, stdout, notes } = await result;
    expect({ outcome, notes }).toEqual({ outcome: "killed", notes: [expect.stringMatching("owner killed")] });
    expect(() => process.kill(Number(stdout), 0)).toThrow();
  });

  test("a stop that is not confirmed says so, and keeps the phone reserved until it is", async () => {
    // No process here can survive SIGKILL, so the runner's verdict on one real run is delayed instead.
    let confirm;
    const stopped = new Promise((resolve) => {
      confirm = resolve;
    });
    const real = ScriptRunner.prototype.run;
    vi.spyOn(ScriptRunner.prototype, "run").mockImplementationOnce(async function (job) {
      return { ...(await real.call(this, job)), stopConfirmed: false, stopped };
    });
    const run = await runner();
    expect(await run("pass")).toMatchObject({ stopConfirmed: false, notes: [expect.stringMatching("stays reserved")] });
    const next = run("print(2)");
    await expect.poll(listLeases).toMatchObject([{ reserved: true, waiting: [{ holder: person.label }] }]);
    confirm();
    expect(await next).toMatchObject({ stdout: "2\n" });
  });
});

test("a pause holds a script at its next action and tells the agent why", async () => {
  const run = await runner();
  const panel = await attachPanel();
  await cli(["pause"]);
  const waiting = vi.fn();
  const result = run('print("before")\nhome()\nprint("after")', {}, { waiting });
  await expect.poll(() => panel.state().runs).toMatchObject([{ state: "paused", output: "before\n" }]);
  expect(panel.state().paused).toBe(true);
  expect(waiting).toHaveBeenCalledWith(expect.stringMatching("paused"));
  await cli(["resume"]);
  expect(await result).toMatchObject({ stdout: "before\nafter\n", notes: [expect.stringMatching("paused")] });
});

test("a pause that passes while the script sleeps still keeps its tap from the owner's screen", async () => {
  const run = await runner();
  const go = join(scratch(), "go");
  const output = vi.fn();
  const code = `import os\nscreenshot()\nwhile not os.path.exists(${JSON.stringify(go)}): time.sleep(0.02)\ntap(9, 9)`;
  const result = run(code, {}, { output });
  await expect.poll(() => output.mock.calls).not.toEqual([]);
  await cli(["pause"]);
  await cli(["resume"]);
  writeFileSync(go, "");
  expect(await result).toMatchObject({ stderr: expect.stringMatching(/paused, so nothing was sent/) });
});

test("closing the panel stops nothing, and a script has five minutes by default", async () => {
  const run = await runner();
  const panel = await attachPanel();
  const go = join(scratch(), "go");
  const result = run(`import os\nwhile not os.path.exists(${JSON.stringify(go)}): wait(0.02)`);
  await expect.poll(() => panel.state().runs).toMatchObject([{ state: "running", timeoutSeconds: 300 }]);
  await panel.close();
  expect((await cliJson(["status"])).runs).toMatchObject([{ state: "running" }]);
  writeFileSync(go, "");
  expect(await result).toMatchObject({ outcome: "ok" });
});

test("after 120 s of waiting the result is busy, and names the holder", async () => {
  const run = await runner();
  const lease = await takeLease({
    phone: "virtual",
    holder: "a job",
    runId: "x",
    signal: new AbortController().signal,
  });
  const result = run("print(1)");
  await expect.poll(listLeases).toMatchObject([{ waiting: [{}] }]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 121_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(await result).toMatchObject({ outcome: "busy", notes: [expect.stringMatching(/120 s.*a job/)] });
  lease.release();
});

test("look(changes=True) counts from the same caller's last look alone", async () => {
  const run = await runner();
  const changes = async (caller) => (await run("print(look(changes=True))", { caller })).stdout;
  const parent = { ...person, session: "main" };
  for (const caller of [person, person, parent, { ...parent, label: "subagent" }]) {
    expect(await changes(caller)).not.toContain("no change");
  }
  expect(await changes(parent)).toContain("no change");
});

describe("screenshots", () => {
  test("reach the model at a size it accepts, with the scale, and are private", async () => {
    const result = await (await runner())("screenshot()");
    const [, caption, image] = await toolContent(result);
    const { width, height } = await sharp(Buffer.from(image.data, "base64")).metadata();
    expect([width, height]).toEqual([540, 1200]);
    expect(caption.text).toMatch("multiply it by 2.");
    expect(statSync(dirname(result.screenshots[0].path)).mode & 0o777).toBe(0o700);
  });

  test("a file that is no longer an image is reported and not attached", async () => {
    const result = await (await runner())('open(screenshot(), "w").write("my secrets")');
    const blocks = await toolContent(result);
    expect(blocks.map(({ type }) => type)).toEqual(["text", "text"]);
    expect(blocks[1].text).toMatch("not a real image");
  });

  test("a damaged capture is not saved", async () => {
    const { screenshots } = await (await runner())("screenshot()");
    const png = readFileSync(screenshots[0].path);
    const cut = { png: png.subarray(0, png.length / 2), bounds: screenshots[0].bounds };
    await expect(new ScreenshotFolder().save(cut, "virtual")).rejects.toThrow("not a real image");
  });

  test("a printed path attaches nothing", async () => {
    const path = join(scratch(), "private.png");
    await sharp({ create: { width: 4, height: 4, channels: 3, background: "red" } }).toFile(path);
    expect(await toolContent(await (await runner())(`print(${JSON.stringify(path)})`))).toHaveLength(1);
  });

  test("the 51st is refused", async () => {
    const { screenshots, stderr } = await (await runner())("for _ in range(51): screenshot()");
    expect(screenshots).toHaveLength(50);
    expect(stderr).toMatch("may save 50 screenshots");
  });

  test("the owner's loads no agent_helpers.py, which nobody has approved", async () => {
    writeFileSync(join(process.env.PH_AGENT_WORKSPACE, "agent_helpers.py"), "raise SystemExit(3)");
    expect(existsSync((await cliJson(["screenshot", "--phone", "virtual"])).path)).toBe(true);
  });

  test("one that the owner takes during a run does not go to the agent", async () => {
    const run = await runner();
    const go = join(scratch(), "go");
    const result = run(`import os\nwhile not os.path.exists(${JSON.stringify(go)}): wait(0.02)`);
    await expect.poll(listLeases).toHaveLength(1);
    const { path } = await cliJson(["screenshot", "--phone", "virtual"]);
    writeFileSync(go, "");
    expect((await result).screenshots).toEqual([]);
    expect(existsSync(path)).toBe(true);
    expect(readHistory().entries[0].screenshots).toMatchObject([{ path }]);
  });
});

test("the result gives the exit code, the tail of stderr and what was printed", async () => {
  const result = await (await runner())('import sys\nprint("out")\nsys.exit("x" * 9000 + "end")');
  const [{ text }] = await toolContent(result);
  expect(text).toMatch(/^Exit code 1\.\nstderr:\nx{3000,4000}end\nstdout:\nout\n$/);
});

test.each([
  [{}, /needs `code`/],
  [{ code: "pass", timeout_s: "5" }, /number of seconds/],
  [{ code: "pass", device: "work" }, /not "device"/],
])("the tool refuses the arguments %j", (params, message) => {
  expect(() => parseToolArguments(params)).toThrow(message);
});
