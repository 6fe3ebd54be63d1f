import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { identify } from "../../src/processes/identity.ts";
import { RunMembers } from "../../src/processes/members.ts";
import { stopRun } from "../../src/processes/stop.ts";
import { TAG_VARIABLE } from "../../src/processes/tag.ts";
import { findPython } from "../../src/script/python.ts";
import { scratch } from "../support/home.ts";
import { DESCENDANTS, isLinux, printedProcesses, run, start, startHost, survivors } from "./support.ts";

const SIX_KINDS = `${DESCENDANTS}
child()
child(start_new_session=True)
child(env={}, start_new_session=True)
orphan()
orphan(start_new_session=True)
orphan(env={}, start_new_session=True)
`;

/** Starts a script whose first helper call returns only on `proceed()`. */
function startHeld(code) {
  let proceed;
  const held = new Promise((resolve) => {
    proceed = resolve;
  });
  return Object.assign(start(code, { call: () => held }), { proceed });
}

it("an abort ends a busy loop and keeps what was printed, even without a line end", async () => {
  const live = start("print('so far', end='')\nwhile True: pass");
  await expect.poll(() => live.stdout).toBe("so far");
  live.abort();
  expect(await live.end).toMatchObject({ exitCode: 137, stdout: "so far", stopConfirmed: true });
  expect(await survivors([live.trace.root])).toEqual([]);
});

it("an abort does not wait for a helper call", async () => {
  const call = vi.fn(() => new Promise(() => {}));
  const live = start("echo(1)", { call });
  await expect.poll(() => call).toHaveBeenCalled();
  live.abort();
  expect((await live.end).stopConfirmed).toBe(true);
});

it("a spare neither keeps Node alive nor outlives it", async () => {
  const file = join(scratch(), "pid");
  const prelude = `import os\nopen(${JSON.stringify(file)}, "a").write(f"{os.getpid()} ")\n__all__ = []`;
  const live = startHost("pass", "open", prelude);
  const pids = () => (existsSync(file) ? readFileSync(file, "utf8").match(/\d+/g) : []);
  await expect.poll(pids).toHaveLength(2);
  const spare = await identify(Number(pids()[1]));
  expect(spare).toBeDefined();
  live.host.stdin.end();
  expect(await live.exited).toEqual([0, null]);
  await expect.poll(() => survivors([spare])).toEqual([]);
});

it("a script dies with a host that is killed", async () => {
  const live = startHost("import os, time; print(os.getpid()); time.sleep(60)");
  const ids = await printedProcesses(live, 1);
  live.host.kill("SIGKILL");
  await expect.poll(() => survivors(ids)).toEqual([]);
});

describe.runIf(isLinux)("on Linux", () => {
  it.each([
    ["an abort", "abort", 137],
    ["a normal end", "proceed", 0],
  ])("%s stops children, other sessions and double forks with no environment", async (_, action, exitCode) => {
    const live = startHeld(`${SIX_KINDS}echo(0)`);
    const ids = await printedProcesses(live, 6);
    live[action]();
    expect(await live.end).toMatchObject({ exitCode, stopConfirmed: true });
    expect(await survivors(ids)).toEqual([]);
  });

  it("they all die with a host that is killed", async () => {
    const live = startHost(`${SIX_KINDS}time.sleep(60)`);
    const ids = await printedProcesses(live, 6);
    live.host.kill("SIGKILL");
    await expect.poll(() => survivors(ids)).toEqual([]);
  });

  it("another process can stop them from the trace alone", async () => {
    const live = startHost(`${SIX_KINDS}time.sleep(60)`);
    const ids = await printedProcesses(live, 6);
    const trace = JSON.parse(live.stdout.split("\n")[0]);
    live.host.kill("SIGSTOP");
    expect(await stopRun(trace)).toBe(true);
    expect(await survivors([trace.root, ...ids])).toEqual([]);
    expect(await identify(live.host.pid)).toBeDefined();
  });

  it("a hundred processes are stopped, and another run is left alone", async () => {
    const other = start(`${DESCENDANTS}child()\ntime.sleep(60)`);
    const live = start(`${DESCENDANTS}for _ in range(100): child(start_new_session=True)\ntime.sleep(60)`);
    const [theirs, ours] = await Promise.all([printedProcesses(other, 1), printedProcesses(live, 100)]);
    live.abort();
    expect((await live.end).stopConfirmed).toBe(true);
    expect(await survivors([...ours, ...theirs])).toEqual(theirs);
    other.abort();
  });

  it("a signal to the script's own group does not reach past it", async () => {
    expect(await run("import os; os.killpg(0, 15)")).toMatchObject({ exitCode: 143, stopConfirmed: true });
  });

  it("a script that kills its supervisor is stopped by its tree, its group and its tag", async () => {
    const live = startHeld(`${DESCENDANTS}
print(os.getpid())
child(env={}, start_new_session=True)
orphan(env={})
orphan(start_new_session=True)
echo(0)
os.kill(os.getppid(), signal.SIGKILL)
time.sleep(60)`);
    const ids = await printedProcesses(live, 4);
    live.proceed();
    expect(await live.end).toMatchObject({ exitCode: 137, stopConfirmed: true });
    expect(await survivors(ids)).toEqual([]);
  });

  it("so is a process with none of these, if it was seen under the script", async () => {
    const note = vi.spyOn(RunMembers.prototype, "note");
    onTestFinished(() => note.mockRestore());
    const live = startHeld(`${DESCENDANTS}orphan(env={}, start_new_session=True)\necho(0)\nos.killpg(0, 9)`);
    const ids = await printedProcesses(live, 1);
    await expect
      .poll(() => note.mock.results.flatMap(({ value }) => value))
      .toMatchObject(expect.arrayContaining([expect.objectContaining(ids[0])]));
    live.proceed();
    expect((await live.end).stopConfirmed).toBe(true);
    expect(await survivors(ids)).toEqual([]);
  });

  it("a script that freezes its supervisor is stopped all the same", async () => {
    const live = start(`${DESCENDANTS}os.kill(os.getppid(), signal.SIGSTOP)\n${SIX_KINDS}time.sleep(60)`);
    const ids = await printedProcesses(live, 6);
    live.abort();
    expect((await live.end).stopConfirmed).toBe(true);
    expect(await survivors([live.trace.root, ...ids])).toEqual([]);
  });

  it("an abort kills a process that carries the tag but is no descendant", async () => {
    const live = start("import time; time.sleep(60)");
    await expect.poll(() => live.trace).toBeDefined();
    const tagged = spawn("/bin/sleep", ["60"], { env: { [TAG_VARIABLE]: live.trace.tag } });
    const exited = once(tagged, "exit");
    live.abort();
    expect(await exited).toEqual([null, "SIGKILL"]);
  });

  it("the stop is not confirmed while something still holds the script's output", async () => {
    const address = join(scratch(), "holder");
    const release = join(scratch(), "release");
    const hold = `import os, socket, sys, time
server = socket.socket(socket.AF_UNIX); server.bind(sys.argv[1]); server.listen(); print(flush=True)
socket.recv_fds(server.accept()[0], 1, 1)
while not os.path.exists(sys.argv[2]): time.sleep(0.02)`;
    const holder = spawn(await findPython(), ["-c", hold, address, release]);
    onTestFinished(() => void holder.kill());
    await once(holder.stdout, "data");

    const end = await run(`
      import socket
      holder = socket.socket(socket.AF_UNIX)
      holder.connect(${JSON.stringify(address)})
      socket.send_fds(holder, [b"x"], [1])
      print("done")`);
    expect(end).toMatchObject({ exitCode: 0, stdout: "done\n", stopConfirmed: false });
    expect(await Promise.race([end.stopped, "pending"])).toBe("pending");
    writeFileSync(release, "");
    await expect(end.stopped).resolves.toBeUndefined();
  });
});
