import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import manifest from "../../../package.json" with { type: "json" };
import { messageOf } from "../../errors.ts";
import { findPython } from "../../script/python.ts";
import { ScriptRunner } from "../../script/runner.ts";
import { stateFolder } from "../../settings/folders.ts";
import { unwritable } from "../../settings/json-file.ts";
import { readSettings, settingsPath } from "../../settings/settings.ts";
import { type Check, type Finding, irrelevant, pass } from "../check.ts";
import { onPath } from "../host-facts.ts";
import { byInstalling } from "../packages.ts";
import { probe, versionIn } from "../probe.ts";

export const node: Check = {
  id: "node",
  async run() {
    const { node: wanted } = manifest.engines;
    if (satisfies(process.versions.node, wanted)) return pass(`Node ${process.version}`, process.version);
    const detail = `This is Node ${process.version}, and Phone Harness needs ${wanted}.`;
    return { status: "fail", detail, fix: "Install a newer one from https://nodejs.org", shareable: process.version };
  },
};

export const python: Check = {
  id: "python",
  vital: true,
  // uv may have to download one.
  seconds: 330,
  async run() {
    try {
      const path = await findPython();
      const version = versionIn(await probe(path, ["--version"]));
      return pass(`Python ${version} at ${path}`, version);
    } catch (error) {
      const mend = process.env.PHONE_HARNESS_PYTHON ? {} : byInstalling("python");
      return { status: "fail", detail: messageOf(error), ...mend };
    }
  },
};

export const uv: Check = {
  id: "uv",
  async run({ kind, subject }): Promise<Finding> {
    const needed = kind === "ios" || kind === "cloud";
    if (!needed && (subject.target || subject.phone)) return irrelevant("Only iPhones and cloud phones need uv.");
    const path = onPath("uvx");
    if (path) {
      const version = versionIn(await probe(path, ["--version"]));
      return pass(`uv ${version} at ${path}`, version);
    }
    const missing = { status: needed ? "fail" : "warn", shareable: "missing" } as const;
    // Where pipx and uv's own installer put it.
    const folder = join(homedir(), ".local", "bin");
    if (existsSync(join(folder, "uvx"))) {
      const fix = `Open a new terminal. If that is not enough, add ${folder} to PATH.`;
      return { ...missing, detail: `uv is in ${folder}, which is not on PATH.`, fix };
    }
    return { ...missing, detail: "uv is not on PATH. iPhones and cloud phones need it.", ...byInstalling("uv") };
  },
};

export const tesseract: Check = {
  id: "tesseract",
  async run({ kind }) {
    if (kind === "ios") return irrelevant("macOS recognises text itself.");
    const path = onPath("tesseract");
    if (!path) {
      const detail = "tesseract is not on PATH, so text that an Android shows only as pixels cannot be read.";
      return { status: "warn", detail, shareable: "missing", ...byInstalling("tesseract") };
    }
    const version = versionIn(await probe(path, ["--version"]));
    return pass(`tesseract ${version} at ${path}`, version);
  },
};

export const settings: Check = {
  id: "settings",
  vital: true,
  async run() {
    if (!readSettings().paused) return pass(existsSync(settingsPath()) ? settingsPath() : "The defaults");
    return { status: "warn", detail: "Scripts are paused.", fix: "phone-harness resume", shareable: "paused" };
  },
};

export const stateFolderCheck: Check = {
  id: "state-folder",
  vital: true,
  async run() {
    const folder = stateFolder();
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await rm(await mkdtemp(join(folder, ".doctor-")), { recursive: true });
    } catch (error) {
      throw unwritable(folder, error);
    }
    return pass(`${folder} is writable`);
  },
};

export const confinement: Check = {
  id: "confinement",
  needs: ["python"],
  async run() {
    const runner = new ScriptRunner({ prelude: "", client: "cli", workspace: tmpdir(), spare: false });
    const tested = await runner.confinement().finally(() => runner.close());
    if (tested.available) return pass(`Phone-only scripts are confined by ${tested.mechanism}`, tested.mechanism);
    return {
      status: "warn",
      detail: `Scripts cannot be confined here: ${tested.reason}. --confined fails, and auto-run rests on the allow-list alone.`,
      fix: "Leave auto-run off, or use macOS, or Linux with Landlock enabled.",
    };
  },
};
