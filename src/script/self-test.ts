import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HarnessError } from "../errors.ts";
import { packagePath } from "../package-path.ts";
import { runScript } from "./run.ts";
import { KILLED, type Launch, ScriptProcess } from "./script-process.ts";
import type { Confinement } from "./types.ts";

const MECHANISMS: Partial<Record<NodeJS.Platform, string>> = { linux: "Landlock and seccomp", darwin: "sandbox-exec" };

/** Has a script try all that confinement forbids, started in the same way as any other. */
export async function testConfinement(launch: Launch): Promise<Confinement> {
  const mechanism = MECHANISMS[process.platform];
  if (!mechanism) return { available: false, reason: "only Linux and macOS can confine a script" };

  const folder = await mkdtemp(join(tmpdir(), "phone-harness-"));
  try {
    await writeFile(join(folder, "private"), "");
    const code = await readFile(packagePath("src/script/self_test.py"), "utf8");
    const python = await ScriptProcess.start({ ...launch, prelude: '__all__ = ["_call"]' });
    const { exitCode, stdout, stderr } = await runScript(python, {
      code,
      confined: true,
      signal: AbortSignal.timeout(30_000),
      call: async () => folder,
      onOutput() {},
      onStart() {},
    });
    if (exitCode === 0 && stdout === "confined\n") return { available: true, mechanism };
    // That says nothing about the machine, and must not leave later scripts unconfined.
    if (exitCode === KILLED) throw new HarnessError("The test of confinement was cut short. Send the script again.");
    const cause = stderr.trim().split("\n").at(-1) || `exit code ${exitCode}`;
    return { available: false, reason: `the self-test of ${mechanism} failed: ${cause}` };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
