import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { HarnessError } from "../errors.ts";
import { cacheFolder } from "../settings/folders.ts";
import { readJson, writeJson } from "../settings/json-file.ts";
import { visibleLine } from "../visible-text.ts";

const PROBE = [
  "-I",
  "-S",
  "-c",
  "import sys; assert sys.version_info >= (3, 9) and sys.implementation.name == 'cpython'; " +
    "sys.stdout.buffer.write(sys.executable.encode())",
];
const REMEMBER_MS = 24 * 60 * 60 * 1000;

let search: { key: string; python: Promise<string> } | undefined;

/** The path of a CPython 3.9 or newer: the interpreter itself, never a version manager's slow shim. */
export async function findPython(): Promise<string> {
  const key = JSON.stringify([process.env.PHONE_HARNESS_PYTHON, process.env.PATH]);
  if (search?.key === key) {
    const python = await search.python.catch(() => undefined);
    if (python && existsSync(python)) return python;
  }
  search = { key, python: recallOrDiscover() };
  return search.python;
}

async function recallOrDiscover(): Promise<string> {
  const chosen = process.env.PHONE_HARNESS_PYTHON;
  const candidates = chosen
    ? [resolve(which.sync(chosen, { nothrow: true }) ?? chosen)]
    : onPath("python3", "python", "py");
  const file = join(cacheFolder(), "python.json");
  const remembered = recall(file, candidates);
  if (remembered) return remembered;

  const python = await discover(candidates, chosen);
  try {
    const memory = { version: 1, python, stamp: stamp(python, candidates), at: Date.now() };
    writeJson(file, memory, { fsync: false });
  } catch {
    // Without the cache, the next command only starts more slowly.
  }
  return python;
}

async function discover(candidates: string[], chosen: string | undefined): Promise<string> {
  for (const candidate of candidates) {
    const python = await probe(candidate, [], 30_000);
    if (python) return python;
  }
  if (chosen) {
    throw new HarnessError(
      `PHONE_HARNESS_PYTHON is "${visibleLine(chosen)}", which is not CPython 3.9 or newer. Correct it or unset it.`,
    );
  }
  // uv downloads a Python when it has none.
  const [uv] = onPath("uv");
  const python = uv && (await probe(uv, ["run", "--no-project", "--python", "cpython>=3.9", "python"], 300_000));
  if (python) return python;
  throw new HarnessError(
    "Scripts need Python 3.9 or newer, and none was found. Install Python or uv, " +
      "or set PHONE_HARNESS_PYTHON to the interpreter's path.",
  );
}

async function probe(program: string, args: string[], timeout: number): Promise<string | undefined> {
  // Away from the working folder, whose .python-version or .venv must not choose the interpreter.
  const cwd = existsSync(homedir()) ? homedir() : "/";
  try {
    const { stdout } = await promisify(execFile)(program, [...args, ...PROBE], { cwd, timeout, windowsHide: true });
    return isAbsolute(stdout) && existsSync(stdout) ? stdout : undefined;
  } catch {
    return undefined;
  }
}

function onPath(...names: string[]): string[] {
  return names.flatMap((name) => which.sync(name, { all: true, nothrow: true }) ?? []).filter(isAbsolute);
}

function recall(file: string, candidates: string[]): string | undefined {
  try {
    const memory = readJson(file) as { python: string; stamp: string; at: number };
    const fresh = Date.now() - memory.at < REMEMBER_MS && memory.stamp === stamp(memory.python, candidates);
    return fresh ? memory.python : undefined;
  } catch {
    return undefined;
  }
}

/** Changes when a Python is installed, removed or upgraded, or pyenv is switched to another. */
function stamp(python: string, candidates: string[]): string {
  const pyenvChoice = join(process.env.PYENV_ROOT ?? join(homedir(), ".pyenv"), "version");
  const files = [python, pyenvChoice, ...candidates].map(
    (path) => `${path} ${statSync(path, { throwIfNoEntry: false })?.ctimeMs}`,
  );
  return [process.env.PYENV_VERSION, ...files].join("\n");
}
