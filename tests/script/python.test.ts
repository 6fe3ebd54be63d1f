import { mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { findPython } from "../../src/script/python.ts";
import { describeWith, uvx } from "../support/components.ts";
import { scratch } from "../support/home.ts";
import { isPosix, run } from "./support.ts";

const python = await findPython();
const { PATH } = process.env;

/** As a new command would find it: with nothing in memory. */
async function findAfresh() {
  vi.resetModules();
  return (await import("../../src/script/python.ts")).findPython();
}

let bin;
const program = (name, body) => writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
const shim = (target = python) => program("python3", `printf x >> "${bin}/starts"\nexec "${target}" "$@"`);
const shimStarts = () => readFileSync(join(bin, "starts"), "utf8").length;

describe.runIf(isPosix)("finding Python", () => {
  beforeEach(() => {
    bin = scratch();
    vi.stubEnv("PATH", bin);
    vi.stubEnv("PHONE_HARNESS_HOME", scratch());
  });

  it("goes through a shim once, also across commands", async () => {
    shim();
    expect(await Promise.all([findPython(), findPython()])).toEqual([python, python]);
    expect(await findAfresh()).toBe(python);
    expect(shimStarts()).toBe(1);
  });

  it("looks again when pyenv is switched or the interpreter has gone", async () => {
    const link = join(scratch(), "python3");
    symlinkSync(python, link);
    shim(link);
    vi.stubEnv("PYENV_ROOT", bin);
    expect(await findPython()).toBe(link);
    writeFileSync(join(bin, "version"), "3.12");
    await findAfresh();
    expect(shimStarts()).toBe(2);
    rmSync(link);
    await expect(findPython()).rejects.toThrow("none was found");
  });

  it("passes over a program that is no usable Python", async () => {
    program("python3", "exit 1");
    program("python", `exec "${python}" "$@"`);
    expect(await findPython()).toBe(python);
  });

  it("works with a cache that is damaged or cannot be written", async () => {
    shim();
    const cache = join(process.env.PHONE_HARNESS_HOME, "cache");
    mkdirSync(cache);
    writeFileSync(join(cache, "python.json"), "null");
    expect(await findAfresh()).toBe(python);
    vi.stubEnv("PHONE_HARNESS_HOME", join(cache, "python.json"));
    expect(await findAfresh()).toBe(python);
  });

  it("says what to do when there is none, and finds one installed later", async () => {
    await expect(run("pass")).rejects.toThrow(/Python 3.9 or newer.*Install Python or uv/);
    shim();
    expect((await run("print(1)")).stdout).toBe("1\n");
  });

  it("takes PHONE_HARNESS_PYTHON, and never falls back from a wrong one", async () => {
    vi.stubEnv("PHONE_HARNESS_PYTHON", python);
    expect(await findPython()).toBe(python);
    shim();
    vi.stubEnv("PHONE_HARNESS_PYTHON", "/no/python");
    await expect(findPython()).rejects.toThrow('PHONE_HARNESS_PYTHON is "/no/python"');
  });

  describeWith(uvx, "with only uv on the PATH", () => {
    it("asks uv", async () => {
      const elsewhere = scratch();
      symlinkSync(python, join(elsewhere, "python3"));
      const settings = `UV_OFFLINE=1 UV_PYTHON_PREFERENCE=only-system UV_CACHE_DIR="${scratch()}" PATH="${elsewhere}"`;
      // The one on the PATH may be a version manager's shim. uv tells what it starts where it really is.
      const { stdout: uv } = await execa(
        "uv",
        ["run", "--no-project", "--offline", "--python", python, "printenv", "UV"],
        { env: { PATH } },
      );
      program("uv", `${settings} exec "${uv}" "$@"`);
      vi.stubEnv("HOME", scratch());
      expect(realpathSync(await findPython())).toBe(realpathSync(python));
    });
  });
});
