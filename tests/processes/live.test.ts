import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { belongsToRun, identify, isAlive } from "../../src/processes/identity.ts";
import { peerPid } from "../../src/processes/peer.ts";
import { stopRun } from "../../src/processes/stop.ts";
import { processTrees } from "../../src/processes/usage.ts";
import { findPython } from "../../src/script/python.ts";
import { DESCENDANTS, isLinux, isPosix, printedProcesses, start, startHost } from "../script/support.ts";
import { scratch } from "../support/home.ts";

function spawned(program = process.execPath, args = ["-e", "process.stdin.resume()"]) {
  const child = spawn(program, args);
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

it("a process is known by its pid and its start", async () => {
  const child = spawned();
  const id = await identify(child.pid);
  expect(await isAlive(id)).toBe(true);
  expect(await isAlive({ ...id, started: "earlier" })).toBe(false);
  expect(await stopRun({ tag: "none", root: { ...id, started: "earlier" } })).toBe(true);
  expect(await isAlive(id)).toBe(true);
  expect(await stopRun({ tag: "none", root: id })).toBe(true);
  expect(await identify(child.pid)).toBeUndefined();
});

describe.runIf(isLinux)("on Linux", () => {
  it("a process cannot pass for dead by its name", async () => {
    const name = join(scratch(), "a) Z 1 1 (b");
    symlinkSync("/bin/sh", name);
    expect(await identify(spawned(name, []).pid)).toBeDefined();
  });

  it("a double fork with no environment still belongs to another core's run", async () => {
    const live = startHost(`${DESCENDANTS}orphan(env={}, start_new_session=True)\ntime.sleep(60)`);
    const [{ pid }] = await printedProcesses(live, 1);
    expect(await belongsToRun(pid)).toBe(true);
    expect(await belongsToRun(live.host.pid)).toBe(false);
  });
});

describe.runIf(isPosix)("on Linux and macOS", () => {
  it("a run's tree has its root first, with commands, CPU and memory", async () => {
    const live = start(`${DESCENDANTS}held = b"x" * 50_000_000\nchild()\nwhile True: pass`);
    const [child] = await printedProcesses(live, 1);
    const gone = { tag: "gone", root: { pid: process.pid, started: "earlier" } };
    await expect.poll(async () => (await processTrees([live.trace]))[0][1].cpuPercent).toBeGreaterThan(0);
    const [tree, empty] = await processTrees([live.trace, gone]);
    live.abort();
    expect(tree).toMatchObject([
      { pid: live.trace.root.pid, depth: 0, command: "supervisor" },
      { depth: 1, command: "python script.py" },
      { pid: child.pid, depth: 2, command: expect.stringMatching(/sleep 60$/) },
    ]);
    expect(tree[1].memoryBytes).toBeGreaterThan(50e6);
    expect(tree[1].memoryBytes).toBeLessThan(150e6);
    expect(empty).toEqual([]);
  });

  it("a socket's peer is identified, and the socket goes on working", async () => {
    const path = join(scratch(), "socket");
    const server = createServer().listen(path);
    onTestFinished(() => void server.close());
    const echo = "const s = require('net').connect(process.argv[1]); s.write('early '); s.pipe(s)";
    const client = spawned(process.execPath, ["-e", echo, path]);
    const [socket] = await once(server, "connection");
    let received = "";
    socket.on("data", (text) => {
      received += text;
    });

    expect(await peerPid(socket, await findPython())).toBe(client.pid);
    // More than the buffers hold, so a socket left in blocking mode would hang here.
    socket.write("x".repeat(3_000_000));
    await expect.poll(() => received.length).toBe(3_000_006);
    await expect(peerPid(socket, "/no/python")).rejects.toThrow();
    await expect(peerPid(socket.destroy(), await findPython())).rejects.toThrow("closed");
  });
});
