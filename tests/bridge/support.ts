import { mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { AdbServer } from "../../src/phone/android/adb-server.ts";
import { Bridge } from "../../src/phone/bridge/source.ts";
import { setEnv } from "../support/home.ts";

export const signal = new AbortController().signal;
export const inSeconds = (seconds) => Date.now() / 1000 + seconds;

export function newBridge(options = {}) {
  const adb = new AdbServer({ residentReader: () => false });
  const bridge = new Bridge({ adb, telemetry: () => false, ...options });
  onTestFinished(async () => {
    await bridge.close();
    await adb.close();
  });
  return bridge;
}

/** Puts a shell script named uvx first on PATH. */
export function shadowUvx(script) {
  const folder = mkdtempSync(join(tmpdir(), "bin-"));
  writeFileSync(join(folder, "uvx"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  setEnv({ PATH: folder + delimiter + process.env.PATH });
}

/** The pids of this test file's bridge processes, which name a folder in its private TMPDIR. */
export async function bridgePids() {
  const { stdout } = await execa("ps", ["-Aww", "-o", "pid=,args="]);
  const lines = stdout.split("\n").filter((line) => line.includes(join(tmpdir(), "phone-harness-bridge-")));
  return lines.map((line) => Number.parseInt(line, 10));
}

export const scratchFolders = () => readdirSync(tmpdir()).filter((name) => name.startsWith("phone-harness-bridge-"));
export const capturesLeft = () => readdirSync(tmpdir(), { recursive: true }).filter((name) => name.endsWith(".png"));
