import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, afterEach } from "vitest";
import { freePort } from "./net.ts";

// No test may see the developer's settings, phones or adb server, or report anywhere.
for (const name of Object.keys(process.env)) {
  if (/^(PHONE_HARNESS_|PH_|ANDROID_|ADB_|STF_|INK_|NO_COLOR$)/.test(name)) delete process.env[name];
}
const sandbox = mkdtempSync(join(tmpdir(), "ph-"));
Object.assign(process.env, {
  TMPDIR: sandbox,
  PHONE_HARNESS_HOME: join(sandbox, "home"),
  PH_AGENT_WORKSPACE: join(sandbox, "workspace"),
  PHONE_HARNESS_PLATFORM: "android",
  PHONE_HARNESS_ADB: join(sandbox, "no-adb"),
  PHONE_HARNESS_NO_UPDATE_CHECK: "1",
  ANDROID_ADB_SERVER_PORT: String(await freePort()),
  ADB_LOCAL_TRANSPORT_MAX_PORT: "0",
  DO_NOT_TRACK: "1",
});
fc.configureGlobal({ seed: 20270102 });

// A timeout names no step, but the programs that the test still waits for show where it was stuck.
afterEach(({ task }) => {
  const timeout = task.result?.errors?.find(({ message }) => message.startsWith("Test timed out"));
  if (!timeout) return;
  const programs = execFileSync("ps", ["-Ao", "ppid=,etime=,args="], { encoding: "utf8" }).split("\n");
  timeout.message += `\n${programs.filter((line) => Number.parseInt(line, 10) === process.pid).join("\n")}`;
});

afterAll(() => rmSync(sandbox, { recursive: true, force: true }));
