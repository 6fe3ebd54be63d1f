import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { findPython } from "../../src/script/python.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { CLI, cli } from "../support/cli.ts";
import { adb } from "../support/components.ts";
import { freshHome } from "../support/home.ts";
import { freePort } from "../support/net.ts";
import { openTerminal } from "../support/terminal.ts";

const PYTHON = await findPython();

/** A computer whose PATH holds Python and whatever a test adds, with a home and an adb port of its own. */
export async function newComputer({ python = true } = {}) {
  const home = freshHome();
  const bin = mkdtempSync(join(tmpdir(), "bin-"));
  const log = home.path("calls");
  const env = {
    PATH: bin,
    HOME: home.path(""),
    PHONE_HARNESS_ADB: "",
    ANDROID_ADB_SERVER_PORT: String(await freePort()),
    ADB_MDNS: "0",
    OPENCLAW_STATE_DIR: home.path("openclaw"),
    OPENCLAW_CONFIG_PATH: "",
  };
  const realAdb = (...args) => execa(adb.path, args, { env, reject: false });
  onTestFinished(() => adb.present && realAdb("kill-server"));

  const computer = {
    home,
    bin,
    env,
    realAdb,
    link: (name, target) => symlinkSync(target, join(bin, name)),
    /** A stand-in that records its arguments and then runs `script`. */
    program(name, script = "") {
      const path = name.startsWith("/") ? name : join(bin, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `#!/bin/sh\necho "\${0##*/} $*" >> "${log}"\n${script}\n`, { mode: 0o755 });
    },
    /** Shell code that puts a real program on PATH, as installing it would. */
    providing: (name, target) => `/bin/ln -sf "${target}" "${join(bin, name)}"`,
    calls: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
    doctor: (args = [], extra = {}) => cli(["doctor", ...args], { env: { ...env, ...extra } }),
    /** The results by id, and the exit code. */
    async checks(args = [], extra = {}) {
      const { stdout, exitCode } = await computer.doctor([...args, "--json"], extra);
      return { exitCode, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.id, check])) };
    },
    terminal(args = [], extra = {}) {
      const options = { rows: 200, columns: 400, env: { ...env, ...extra } };
      const terminal = openTerminal(process.execPath, [CLI, "doctor", ...args], options);
      onTestFinished(terminal.close);
      const answer = async (question, text) => {
        await terminal.waitFor(question);
        terminal.press(`${text}\r`);
      };
      return { ...terminal, answer };
    },
    /** Makes the command believe something about its process, such as its user or OS. */
    pretend(code) {
      home.write("pretend.cjs", code);
      env.NODE_OPTIONS = `--require ${home.path("pretend.cjs")}`;
    },
  };
  if (python) computer.link("python3", PYTHON);
  computer.pretend("process.getuid = () => 0");
  return computer;
}

export async function newPhone(options = {}) {
  const phone = await startVirtualPhone(options);
  onTestFinished(() => phone.close());
  return phone;
}

export async function computerWithAdb() {
  const computer = await newComputer();
  computer.link("adb", adb.path);
  const attach = async (options = {}) => {
    const phone = await newPhone(options);
    await computer.realAdb("connect", phone.address);
    return phone;
  };
  return { ...computer, attach };
}
