import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import dedent from "dedent";
import { afterAll, afterEach, onTestFinished, vi } from "vitest";
import { identify, isAlive } from "../../src/processes/identity.ts";
import { ScriptRunner } from "../../src/script/runner.ts";

export const PRELUDE = dedent`
  def echo(value):
      return _call("echo", value=value)
  def shout(text):
      return echo(text).upper()
  def __getattr__(name):
      if name != "slow_name":
          raise AttributeError(name)
      return "loaded"
  _ON_DEMAND = ("slow_name",)
  __all__ = ["echo", "shout", "Unsupported"]
`;

export const isLinux = process.platform === "linux";
export const isPosix = process.platform !== "win32";

const runners = [];
afterEach(() => void vi.unstubAllEnvs());
afterAll(() => Promise.all(runners.map((runner) => runner.close())));

export function newRunner(options = {}) {
  const runner = new ScriptRunner({ prelude: PRELUDE, client: "test", workspace: "/space", spare: false, ...options });
  runners.push(runner);
  return runner;
}

export const sharedRunner = newRunner();

/** Starts a script, and exposes what it has printed so far. */
export function start(code, { runner = sharedRunner, ...job } = {}) {
  const stopper = new AbortController();
  onTestFinished(() => stopper.abort());
  const live = { stdout: "", stderr: "", trace: undefined, abort: () => stopper.abort() };
  live.end = runner.run({
    code: code.startsWith("\n") ? dedent(code) : code,
    confined: false,
    signal: stopper.signal,
    call: async (_name, args) => args.value,
    onOutput(stream, text) {
      live[stream] += text;
    },
    onStart(trace) {
      live.trace = trace;
    },
    ...job,
  });
  return live;
}

export const run = (code, job) => start(code, job).end;

/** The processes whose pids were printed, each on a line of its own. They must all be alive. */
export async function printedProcesses(live, count) {
  const pids = () => live.stdout.match(/^\d+(?=\r?\n)/gm) ?? [];
  await vi.waitUntil(() => pids().length >= count, { timeout: 40_000 });
  const ids = await Promise.all(pids().map((pid) => identify(Number(pid))));
  if (ids.includes(undefined)) throw new Error(`A process ended early: ${live.stderr}`);
  return ids;
}

export async function survivors(ids) {
  const alive = await Promise.all(ids.map(isAlive));
  return ids.filter((_, index) => alive[index]);
}

/** Python for starting descendants that try to get away. Each prints its pid, and ends by itself after a minute. */
export const DESCENDANTS = `${dedent`
  import os, signal, subprocess, sys, time
  def child(env=None, **options):
      quiet = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
      pid = subprocess.Popen(["/bin/sleep", "60"], env=env, **quiet, **options).pid
      os.write(1, b"%d%c" % (pid, 10))
  def orphan(**options):
      middle = os.fork()
      if middle == 0:
          child(**options)
          os._exit(0)
      os.waitpid(middle, 0)
`}\n`;

/** Runs a script in another Node process, which stays until its stdin ends. */
export function startHost(...args) {
  const host = spawn(process.execPath, [
    "--import",
    "tsx",
    fileURLToPath(new URL("host.ts", import.meta.url)),
    ...args,
  ]);
  const live = { host, stdout: "", stderr: "", exited: once(host, "exit") };
  for (const stream of ["stdout", "stderr"]) {
    host[stream].on("data", (text) => {
      live[stream] += text;
    });
  }
  onTestFinished(() => void host.kill("SIGKILL"));
  return live;
}
