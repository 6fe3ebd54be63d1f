import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, describe, expect, it, vi } from "vitest";
import { HarnessError } from "../../src/errors.ts";
import { helperPrelude } from "../../src/helpers/prelude.ts";
import { identify } from "../../src/processes/identity.ts";
import { findPython } from "../../src/script/python.ts";
import { scratch } from "../support/home.ts";
import { isPosix, newRunner, PRELUDE, run, start } from "./support.ts";

const repository = process.cwd();
afterEach(() => process.chdir(repository));

describe("a script", () => {
  it("is __main__, with the helpers and an empty stdin", async () => {
    const end = await run(`
      import sys
      print(__name__, sys.argv, repr(sys.stdin.read()), shout("hé"), sys.modules["__main__"].echo is echo)
      print("careful", file=sys.stderr)`);
    expect(end).toMatchObject({ exitCode: 0, stderr: "careful\n", stopConfirmed: true });
    expect(end.stdout).toBe("__main__ ['script.py'] '' HÉ True\n");
  });

  it("gets a slow name only if it mentions it", async () => {
    expect((await run("print(slow_name)")).stdout).toBe("loaded\n");
    expect((await run("print('slow' + '_name' in globals())")).stdout).toBe("False\n");
  });

  it("reaches the host through the real helpers", async () => {
    const call = vi.fn(async () => null);
    const runner = newRunner({ prelude: helperPrelude() });
    expect(await run("open_app('Notes')\nprint(Path('a').name)", { runner, call })).toMatchObject({ stdout: "a\n" });
    expect(call).toHaveBeenCalledWith("open_app", expect.objectContaining({ name: "Notes" }));
  });

  it.each([
    ["import sys; sys.exit(7)", 7, ""],
    ["exit()", 0, ""],
    ["raise SystemExit('no such chat')", 1, "no such chat\n"],
    ["import os; os._exit(3)", 3, ""],
  ])("sets its exit code with %s", async (code, exitCode, stderr) => {
    expect(await run(code)).toMatchObject({ exitCode, stderr, stopConfirmed: true });
  });

  it.runIf(isPosix)("that a signal ends has 128 plus its number", async () => {
    expect((await run("import os; os.kill(os.getpid(), 15)")).exitCode).toBe(143);
  });

  it("ends as Python does: threads finish, exit handlers run, open files are flushed", async () => {
    const path = join(scratch(), "notes");
    const { stdout } = await run(`
      import atexit, threading
      notes = open(${JSON.stringify(path)}, "w")
      notes.write("kept")
      def keeps_globals_in_a_cycle(): pass
      atexit.register(print, "handler")
      threading.Timer(0.05, print, ["thread"]).start()`);
    expect(stdout).toBe("thread\nhandler\n");
    expect(readFileSync(path, "utf8")).toBe("kept");
  });

  it("that imports nothing still has its files flushed and its finalizers run", async () => {
    const path = join(scratch(), "notes");
    await run(`notes = open(${JSON.stringify(path)}, "w")\nnotes.write("kept")`);
    expect(readFileSync(path, "utf8")).toBe("kept");
    expect((await run("class A:\n    def __del__(self): print('bye')\na = A()")).stdout).toBe("bye\n");
    expect((await run("import atexit; atexit.register(print, 'bye')")).stdout).toBe("bye\n");
  });

  it("may have a byte order mark and CRLF", async () => {
    expect((await run('\uFEFFprint(repr("""a\r\nb"""))\r\n')).stdout).toBe("'a\\nb'\n");
  });

  it("does not inherit the runner's __future__ imports", async () => {
    expect((await run("def f(x: int): pass\nprint(f.__annotations__['x'])")).stdout).toBe("<class 'int'>\n");
  });

  it("leaves nothing behind for the next", async () => {
    await run("import builtins; builtins.left = 1");
    expect((await run("left")).stderr).toContain("NameError");
  });

  it("runs beside others without mixing them up", async () => {
    const ends = await Promise.all(
      Array.from({ length: 12 }, (_, phone) => run("print(echo(0))", { call: async () => phone })),
    );
    expect(ends.map(({ stdout }) => Number(stdout))).toEqual([...Array(12).keys()]);
  });

  it("does not run if it was cancelled first, or if its trace cannot be recorded", async () => {
    const path = join(scratch(), "ran");
    const code = `open(${JSON.stringify(path)}, "w")`;
    expect(await run(code, { signal: AbortSignal.abort() })).toMatchObject({ exitCode: 137, stopConfirmed: true });
    const onStart = () => {
      throw new Error("disk full");
    };
    await expect(run(code, { onStart })).rejects.toThrow("disk full");
    expect(existsSync(path)).toBe(false);
  });
});

describe("a failure", () => {
  const withoutCarets = (text) => text.replace(/^ *[~^]+\n/gm, "");

  it("shows the script's lines and none of ours, and keeps earlier output", async () => {
    const call = () => Promise.reject(new HarnessError("No such label.", "ValueError"));
    const end = await run("print('before')\ndef go():\n    shout('x')\ngo()", { call });
    expect(end).toMatchObject({ exitCode: 1, stdout: "before\n" });
    expect(withoutCarets(end.stderr).split("\n")).toEqual([
      "Traceback (most recent call last):",
      '  File "script.py", line 4, in <module>',
      "    go()",
      '  File "script.py", line 3, in go',
      "    shout('x')",
      "ValueError: No such label.",
      "",
    ]);
  });

  it("hides our frames in the exception that caused it too", async () => {
    const { stderr } = await run("try:\n    echo(object())\nexcept TypeError as e:\n    raise KeyError(1) from e");
    expect(stderr).toContain("direct cause");
    expect(new Set(stderr.match(/File "[^"]+"/g))).toEqual(new Set(['File "script.py"']));
  });

  it("of syntax is one message, and nothing runs", async () => {
    const end = await run("print('a')\nif True print('b')", { agentHelpers: "print('loaded')" });
    expect(end).toMatchObject({ exitCode: 1, stdout: "" });
    expect(withoutCarets(end.stderr)).toMatch(
      /^ {2}File "script.py", line 2\n {4}if True print\('b'\)\nSyntaxError: .*\n$/,
    );
  });

  it.each(["raise KeyError('ours')", "import traceback; traceback.print_stack(limit=1)  # ours", "return 'ours'"])(
    "never quotes another script.py in the working folder: %s",
    async (code) => {
      process.chdir(scratch());
      writeFileSync("script.py", "theirs\n");
      const { stderr } = await run(code);
      expect(stderr).toContain(code);
      expect(stderr).not.toContain("theirs");
    },
  );

  it("that the script prints itself has source lines", async () => {
    const { stderr } = await run("import traceback\ntry:\n    1 / 0\nexcept Exception:\n    traceback.print_exc()");
    expect(stderr).toContain("    1 / 0\n");
  });
});

describe("a helper call", () => {
  it.each([
    [new HarnessError("cannot", "Unsupported"), "Unsupported True cannot"],
    [new HarnessError("cannot", "PermissionError"), "PermissionError False cannot"],
    [new TypeError("a bug"), "RuntimeError True a bug"],
  ])("raises what the host rejects with: %s", async (error, printed) => {
    const code =
      "try:\n    echo(1)\nexcept Exception as e:\n    print(type(e).__name__, isinstance(e, RuntimeError), e)";
    expect((await run(code, { call: () => Promise.reject(error) })).stdout).toBe(`${printed}\n`);
  });

  it("takes paths as text and refuses what JSON lacks", async () => {
    const end = await run("import pathlib\nprint(echo(pathlib.Path('a')))\necho(float('nan'))");
    expect(end.stdout).toBe("a\n");
    expect(end.stderr).toContain("ValueError");
  });

  it("is safe from threads", async () => {
    const { stdout } = await run(`
      from concurrent.futures import ThreadPoolExecutor
      print(list(ThreadPoolExecutor(8).map(echo, range(300))) == list(range(300)))`);
    expect(stdout).toBe("True\n");
  });

  it.runIf(isPosix)("is refused in a forked process, whose replies would cross", async () => {
    const { stderr } = await run("import os\nif os.fork() == 0: echo(1)\nos.wait()");
    expect(stderr).toContain("only in the script's own process");
  });

  it.runIf(isPosix)("never gets the reply to one that was interrupted", async () => {
    const live = start(
      `
      import os, signal
      signal.signal(signal.SIGUSR1, lambda *_: 1 / 0)
      try:
          echo(os.getpid())
      except ZeroDivisionError:
          print("interrupted")
      print(echo("second"))`,
      {
        async call(_name, { value }) {
          if (value === "second") return value;
          process.kill(value, "SIGUSR1");
          await vi.waitUntil(() => live.stdout.includes("interrupted"), { timeout: 20_000 });
          return "first";
        },
      },
    );
    expect((await live.end).stdout).toBe("interrupted\nsecond\n");
  });
});

describe("agent_helpers.py", () => {
  it("runs first as a module of its own, and its public names join the helpers", async () => {
    const agentHelpers =
      "import math\nfrom phone_harness.helpers import echo\n_hidden = 1\ndef twice(x): return echo(x) * 2\nprint(__name__)";
    const { stdout } = await run("print(twice(2), math.floor(1.5), '_hidden' in globals())", { agentHelpers });
    expect(stdout).toBe("agent_helpers\n4 1 False\n");
  });

  it("fails the script with its own line, and has no helpers pre-imported", async () => {
    const end = await run("print('ran')", { agentHelpers: "\necho(1)" });
    expect(end).toMatchObject({ exitCode: 1, stdout: "" });
    expect(end.stderr).toContain('File "agent_helpers.py", line 2, in <module>\n    echo(1)');
  });
});

describe("imports", () => {
  it("never come from the working folder or PYTHONPATH", async () => {
    process.chdir(scratch());
    writeFileSync("planted.py", "");
    writeFileSync("colorsys.py", "print('shadowed')");
    vi.stubEnv("PYTHONPATH", process.cwd());
    const end = await run("import colorsys, os\nprint(os.listdir().count('planted.py'))\nimport planted");
    expect(end.stdout).toBe("1\n");
    expect(end.stderr).toContain("No module named 'planted'");
  });

  it.runIf(isPosix)("find the packages of the chosen Python, and those installed with --user", async () => {
    const venv = scratch();
    await execa(await findPython(), ["-m", "venv", "--without-pip", "--system-site-packages", venv]);
    vi.stubEnv("PHONE_HARNESS_PYTHON", join(venv, "bin/python"));
    vi.stubEnv("PYTHONUSERBASE", scratch());
    await execa(join(venv, "bin/python"), [
      "-c",
      `import os, site
for folder, name in (site.getsitepackages()[0], "in_venv"), (site.getusersitepackages(), "in_user"):
    os.makedirs(folder, exist_ok=True)
    open(f"{folder}/{name}.py", "w").write("print(__name__)")`,
    ]);
    expect((await run("import in_venv, in_user")).stdout).toBe("in_venv\nin_user\n");
  });
});

describe("a spare", () => {
  /** A runner whose Pythons each leave a line in a file when they are ready for a script. */
  function counted(spare) {
    const log = join(scratch(), "ready");
    writeFileSync(log, "");
    const prelude = `${PRELUDE}\nimport os\nwith open(${JSON.stringify(log)}, "a") as log: log.write(f"{os.getpid()} ")`;
    const ready = () => readFileSync(log, "utf8").split(" ").filter(Boolean).map(Number);
    return { runner: newRunner({ prelude, spare }), ready };
  }
  const pidOf = async (runner) => Number((await run("import os; print(os.getpid())", { runner })).stdout);

  it("is started ahead, used once and replaced", async () => {
    const { runner, ready } = counted(true);
    runner.warm(false);
    await expect.poll(ready).toHaveLength(1);
    expect(await pidOf(runner)).toBe(ready()[0]);
    await expect.poll(ready).toHaveLength(2);
    expect(await pidOf(runner)).toBe(ready()[1]);
  });

  it("is not used once the environment or the working folder has changed", async () => {
    const { runner, ready } = counted(true);
    vi.stubEnv("COLOUR", "red");
    runner.warm(false);
    await expect.poll(ready).toHaveLength(1);
    vi.stubEnv("COLOUR", "blue");
    expect((await run("import os; print(os.environ['COLOUR'])", { runner })).stdout).toBe("blue\n");
    await expect.poll(ready).toHaveLength(3);
    process.chdir(scratch());
    expect((await run("import os; print(os.getcwd())", { runner })).stdout).toBe(`${process.cwd()}\n`);
  });

  it("goes on close, and nothing runs afterwards", async () => {
    const { runner, ready } = counted(true);
    runner.warm(false);
    await expect.poll(ready).toHaveLength(1);
    await runner.close();
    for (const pid of ready()) await expect.poll(() => identify(pid)).toBeUndefined();
    await expect(run("pass", { runner })).rejects.toThrow("shutting down");
  });
});
