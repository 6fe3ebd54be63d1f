import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { execa } from "execa";
import { afterAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { packagePath } from "../../src/package-path.ts";
import { identify } from "../../src/processes/identity.ts";
import { findPython } from "../../src/script/python.ts";
import { describeWith } from "../support/components.ts";
import { scratch } from "../support/home.ts";
import { isLinux, isPosix, newRunner, printedProcesses, run, sharedRunner, startHost, survivors } from "./support.ts";

const python = await findPython();
const confinement = await sharedRunner.confinement();
const component = {
  name: `confinement (${confinement.reason})`,
  present: confinement.available,
  enable: "use macOS, or Linux 5.13 or newer with Landlock",
};
const confined = (code, job) => run(code, { confined: true, ...job });

function privateFolder(folder = scratch()) {
  const file = join(folder, "diary");
  writeFileSync(file, "private", { mode: 0o600 });
  return { folder, file, names: `import os\nFOLDER = ${JSON.stringify(folder)}\nFILE = ${JSON.stringify(file)}\n` };
}

/** The same code fails confined and works unconfined, so it is the confinement that refuses it. */
async function expectRefused(code, checkUntouched = () => {}) {
  const end = await confined(code);
  expect(end.stderr).toContain("PermissionError");
  expect(end).toMatchObject({ exitCode: 1, stopConfirmed: true });
  await checkUntouched();
  expect(await run(code)).toMatchObject({ exitCode: 0, stderr: "" });
}

describeWith(component, "a confined script", () => {
  const servers = [];
  afterAll(() => {
    for (const server of servers) server.close();
  });

  it("uses helpers, threads and the standard library", async () => {
    const end = await confined(`
      import base64, collections, contextlib, csv, dataclasses, datetime, decimal, difflib, enum, fractions, functools
      import hashlib, html, itertools, json, math, pathlib, pprint, random, re, statistics, string, textwrap, time
      import typing, unicodedata, urllib.parse, uuid, zlib
      from concurrent.futures import ThreadPoolExecutor
      time.sleep(0.01), random.random(), uuid.uuid4(), "é".encode("cp1252"), datetime.datetime.strptime("2026", "%Y")
      print(list(ThreadPoolExecutor(2).map(shout, "ab")), hashlib.sha256(b"").hexdigest()[:4])`);
    expect(end).toMatchObject({ exitCode: 0, stdout: "['A', 'B'] e3b0\n", stderr: "" });
  });

  it("tells the same local time as any other", async () => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    const code = "import time; print(time.localtime(0).tm_hour)";
    expect((await confined(code)).stdout).toBe((await run(code)).stdout);
  });

  it.each([
    "open(FILE).read()",
    "open(FILE, 'a').write('x')",
    "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
    "os.truncate(FILE, 0)",
    "open(FOLDER + '/new', 'w')",
    "os.mkdir(FOLDER + '/new')",
    "os.symlink(FILE, FOLDER + '/new')",
    "os.rename(FILE, FOLDER + '/new')",
    "os.remove(FILE)",
    "os.chmod(FILE, 0o666)",
    "os.utime(FILE, (0, 0))",
    "os.listdir(FOLDER)",
  ])("cannot touch the user's files: %s", async (attempt) => {
    const { folder, file, names } = privateFolder();
    const { ctimeMs } = statSync(file);
    await expectRefused(names + attempt, () => {
      expect(readdirSync(folder)).toEqual(["diary"]);
      expect([readFileSync(file, "utf8"), statSync(file).ctimeMs]).toEqual(["private", ctimeMs]);
    });
  });

  it.each(["TCP", "Unix"])("cannot connect to a %s socket", async (kind) => {
    const onConnection = vi.fn((socket) => socket.destroy());
    const where = kind === "TCP" ? { host: "127.0.0.1", port: 0 } : { path: join(scratch(), "socket") };
    const server = createServer(onConnection).listen(where);
    servers.push(server);
    await once(server, "listening");
    const connect = where.path
      ? `socket.socket(socket.AF_UNIX).connect(${JSON.stringify(where.path)})`
      : `socket.socket().connect(("127.0.0.1", ${server.address().port}))`;
    await expectRefused(`import socket\n${connect}`, () => expect(onConnection).not.toHaveBeenCalled());
  });

  it.each([
    "import socket; socket.socket(type=socket.SOCK_DGRAM).bind(('127.0.0.1', 0))",
    "import subprocess; subprocess.run(['/bin/sh', '-c', ':'])",
    "import os; os.execv('/bin/sh', ['sh', '-c', ':'])",
    "import os; os.fork()",
  ])("cannot %s", (attempt) => expectRefused(attempt));

  it("cannot signal or look into another process", async () => {
    const other = spawn("/bin/sleep", ["60"]);
    onTestFinished(() => void other.kill());
    if (isLinux) {
      await expectRefused(`open("/proc/${other.pid}/environ").read()`);
      await expectRefused(`import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, ${other.pid})`);
    }
    await expectRefused(`import os; os.kill(${other.pid}, 9)`, async () =>
      expect(await identify(other.pid)).toBeDefined(),
    );
  });

  it("cannot be reached round by agent_helpers.py", async () => {
    const end = await confined("pass", { agentHelpers: `${privateFolder().names}open(FILE)` });
    expect(end.stderr).toContain("PermissionError");
  });

  it("gets no credential, whatever its name", async () => {
    vi.stubEnv("PHONE_HARNESS_API_KEY", "hunter2");
    vi.stubEnv("INNOCENT", "hunter2");
    const { stdout } = await confined("import os; print(os.environ)");
    expect(stdout).toContain("'PH_CLIENT': 'test'");
    expect(stdout).not.toContain("hunter2");
  });

  it.runIf(isLinux)("cannot get round the memory limit", async () => {
    for (const attempt of ["bytes(3 << 30)", "import mmap; mmap.mmap(-1, 5 << 30)"]) {
      expect((await confined(attempt)).stderr).toMatch(/MemoryError|Cannot allocate memory/);
    }
    const { stderr } = await confined("import resource; resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))");
    expect(stderr).toContain("PermissionError");
  });

  it("dies with a host that is killed", async () => {
    const live = startHost("import os, time; print(os.getpid()); time.sleep(60)", "confined");
    const ids = await printedProcesses(live, 1);
    live.host.kill("SIGKILL");
    await expect.poll(() => survivors(ids)).toEqual([]);
  });

  it.runIf(isLinux)("cannot read the home folder when Python is installed in it", async () => {
    const facts = "import os, sys; print(os.path.realpath(sys.executable)); print(os.path.dirname(os.__file__))";
    const [executable, library] = (await execa(python, ["-I", "-S", "-c", facts])).stdout.split("\n");
    const home = scratch();
    const lib = join(home, basename(join(library, "..")));
    const standard = join(lib, basename(library));
    for (const folder of [join(home, "bin"), join(standard, "site-packages")]) mkdirSync(folder, { recursive: true });
    copyFileSync(executable, join(home, "bin/python3"));
    for (const name of readdirSync(library)) {
      if (name !== "site-packages" && name !== "os.py") symlinkSync(join(library, name), join(standard, name));
    }
    copyFileSync(join(library, "os.py"), join(standard, "os.py"));
    vi.stubEnv("HOME", home);
    vi.stubEnv("LD_LIBRARY_PATH", join(library, ".."));
    vi.stubEnv("PHONE_HARNESS_PYTHON", join(home, "bin/python3"));

    for (const folder of [home, lib, join(standard, "site-packages")]) {
      const end = await confined(`${privateFolder(folder).names}import json, sys\nprint(sys.prefix)\nopen(FILE)`);
      expect(end.stdout).toBe(`${home}\n`);
      expect(end.stderr).toContain("PermissionError");
    }
  });
});

describe.runIf(isPosix)("where the lock-down does not hold", () => {
  it("the self-test finds out, and a script that needs it does not run", async () => {
    const wrapper = join(scratch(), "python");
    // A Python that is never locked down, and names itself as the interpreter.
    writeFileSync(
      wrapper,
      `#!/bin/sh\n[ "$3" = -c ] && printf %s "$0" && exit\nexec "${python}" $1 $2 $3 $4 $5 "$6" open "$8"\n`,
    );
    chmodSync(wrapper, 0o755);
    vi.stubEnv("PHONE_HARNESS_PYTHON", wrapper);
    const runner = newRunner();
    const onStart = vi.fn();

    expect(await runner.confinement()).toEqual({
      available: false,
      reason: expect.stringContaining("could read a file"),
    });
    await expect(confined("pass", { runner, onStart })).rejects.toThrow("cannot be confined here");
    expect(onStart).not.toHaveBeenCalled();
    expect((await run("print(1)", { runner })).stdout).toBe("1\n");
  });
});

describe.runIf(isPosix)("the locks for other machines", () => {
  const evaluate = async (code) => {
    const prefix = `import json, struct, sys\nsys.path.insert(0, ${JSON.stringify(packagePath("src/script"))})\n`;
    return JSON.parse((await execa(python, ["-I", "-S", "-B", "-c", prefix + code])).stdout);
  };

  it("the arm64 filter allows reading and threads, and refuses the rest", async () => {
    const program = await evaluate(
      "from phone_harness._seccomp import *\nprint(json.dumps([struct.unpack('=HBBI', op) for op in build_filter(1)]))",
    );
    const allows = (number, args = [], arch = 0xc00000b7) => {
      const words = [number, arch, 0, 0, ...args.flatMap((arg) => [arg, 0])];
      for (let at = 0, value = 0; ; at++) {
        const [code, ifTrue, ifFalse, operand] = program[at];
        if (code === 0x06) return operand === 0x7fff0000;
        if (code === 0x20) value = words[operand / 4];
        else at += { 21: value === operand, 37: value > operand, 69: value & operand }[code] ? ifTrue : ifFalse;
      }
    };
    const [read, openat, clone, socket, execve, kill, unlinkat, fchmodat] = [63, 56, 220, 198, 221, 129, 35, 53];
    expect([allows(read), allows(openat, [0, 0, 0]), allows(clone, [0x3d0f00])]).toEqual([true, true, true]);
    expect([allows(read, [], 0x40000028), allows(openat, [0, 0, 1]), allows(clone, [17])]).toEqual([
      false,
      false,
      false,
    ]);
    expect([socket, execve, kill, unlinkat, fchmodat].filter((number) => allows(number))).toEqual([]);
  });

  it("the macOS profile denies by default, and grants no writing, network, fork or home folder", async () => {
    const home = scratch();
    vi.stubEnv("HOME", home);
    const [program, flag, profile, ...command] = await evaluate(
      `from phone_harness._confine import *\nprint(json.dumps(sandbox_command('/odd "name"/launch.py', "sandboxed")))`,
    );
    expect([program, flag, command.at(-1)]).toEqual(["/usr/bin/sandbox-exec", "-p", "sandboxed"]);
    expect(profile).toMatch(/^\(version 1\)\s+\(deny default\)/);
    expect(profile.match(/(?<=\(allow )[\w*-]+/g)).toEqual([
      "file-read-metadata",
      "sysctl-read",
      "process-info*",
      "process-exec",
      "file-read*",
    ]);
    expect(profile).toContain('(subpath "/odd \\"name\\"")');
    const granted = profile.match(/(?<=\(subpath ")[^"]+/g);
    expect(granted.filter((path) => home.startsWith(path))).toEqual([]);
  });
});
