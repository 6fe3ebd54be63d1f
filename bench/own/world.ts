import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa, type ResultPromise } from "execa";
import { packagePath } from "../../src/package-path.ts";
import { startVirtualPhone, type VirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../../tests/support/adb.ts";
import { median } from "../figures.ts";

export const CLI = packagePath("dist/cli.js");

export interface World {
  plug(profile?: "instant" | "phone"): Promise<VirtualPhone>;
}

/** Runs `measure` with empty folders and a private adb server, which this process and its children then use. */
export async function inWorld<Result>(measure: (world: World) => Promise<Result>): Promise<Result> {
  const outer = { ...process.env };
  const folder = mkdtempSync(join(tmpdir(), "ph-bench-"));
  const adb = await startAdbServer();
  const phones: VirtualPhone[] = [];
  delete process.env.ANDROID_SERIAL;
  Object.assign(process.env, adb.env, {
    TMPDIR: folder,
    PHONE_HARNESS_HOME: folder,
    PH_AGENT_WORKSPACE: join(folder, "workspace"),
    PHONE_HARNESS_PLATFORM: "android",
    PHONE_HARNESS_CLASSIFIER_AUTO_RUN: "1",
    DO_NOT_TRACK: "1",
  });
  try {
    return await measure({
      async plug(profile = "instant") {
        const phone = await startVirtualPhone({ profile });
        phones.push(phone);
        await adb.connect(phone.address);
        return phone;
      },
    });
  } finally {
    await adb.stop();
    await Promise.all(phones.map((phone) => phone.close()));
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, outer);
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Rejects unless the command succeeds. */
export const command = (args: string[], input = ""): ResultPromise<{ input: string }> =>
  execa(process.execPath, [CLI, ...args], { input });

/** The median time of `work` in milliseconds. `prepare` runs before each round, untimed. */
export async function medianMs(rounds: number, work: () => Promise<unknown>, prepare?: () => unknown): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    await prepare?.();
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

export const shownMs = (ms: number): string => ms.toFixed(ms < 20 ? 1 : 0);
