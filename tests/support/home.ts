import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { beforeEach, onTestFinished, vi } from "vitest";

export const scratch = () => realpathSync(mkdtempSync(join(tmpdir(), "s-")));

/** Sets variables until the test ends. */
export function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** Empty Phone Harness folders for one test. */
export function freshHome() {
  const home = scratch();
  setEnv({ PHONE_HARNESS_HOME: home });
  return {
    path: (name) => join(home, name),
    read: (name) => (existsSync(join(home, name)) ? readFileSync(join(home, name), "utf8") : undefined),
    write(name, content) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), typeof content === "string" ? content : JSON.stringify(content));
    },
  };
}

/** Gives each test of the file its own settings, history, leases and agent workspace. */
export function freshHomeEachTest() {
  beforeEach(() => setEnv({ PHONE_HARNESS_HOME: scratch(), PH_AGENT_WORKSPACE: scratch() }));
}
