import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa, execaNode } from "execa";
import { packagePath } from "../../src/package-path.ts";
import { packageCommand } from "../../src/phone/bridge/uvx.ts";

/** Other people's clients, for proving the virtual phone and for benchmarks. Neither reports or looks for updates. */

export interface PeerTarget {
  /** The phone's address, already connected to the adb server. */
  serial: string;
  /** Points adb at that server. */
  env: Record<string, string>;
}

export const node24Path = process.env.TEST_NODE24 ?? packagePath("tests/openclaw/.cache/node/bin/node");

export const node24 = {
  name: "Node 24",
  present: existsSync(node24Path),
  enable: "tests/openclaw/setup.sh (or set TEST_NODE24 to its path)",
};

/**
 * agent-device through its Node API, with its daemon in the same process, which is the fastest way to run it.
 * `call("interactions.press", options)` is `client.interactions.press(options)`.
 */
export async function startAgentDevice({ serial, env }: PeerTarget) {
  const home = await mkdtemp(join(tmpdir(), "agent-device-"));
  const child = execaNode(packagePath("tests/support/peers-agent-device.ts"), [home], {
    nodePath: node24Path,
    nodeOptions: [],
    ipc: true,
    env: {
      ...env,
      AGENT_DEVICE_NO_UPDATE_NOTIFIER: "1",
      AGENT_DEVICE_HOME: home,
      AGENT_DEVICE_CLAIMS_DIR: join(home, "claims"),
    },
  });
  await child.getOneMessage();
  return {
    pid: child.pid,
    async call<Result = unknown>(method: string, options: object = {}): Promise<Result> {
      const request = { method, options: { platform: "android", serial, ...options } };
      const [reply] = await Promise.all([child.getOneMessage(), child.sendMessage(request)]);
      const { result, error } = reply as { result: Result; error?: string };
      if (error) throw new Error(`agent-device ${method}: ${error}`);
      return result;
    },
    async stop(): Promise<void> {
      await child.sendMessage("stop");
      await child;
      await rm(home, { recursive: true, force: true });
    },
  };
}

/** The pinned Phone Harness package through uvx. It is fetched here, so that `run` holds no download. */
export async function startPhoneHarness({ serial, env }: PeerTarget) {
  const [uvx, args] = await packageCommand(["phone-harness"], {});
  const home = await mkdtemp(join(tmpdir(), "phone-harness-"));
  const settings = {
    ...env,
    ANDROID_SERIAL: serial,
    PHONE_HARNESS_PLATFORM: "android",
    PHONE_HARNESS_HOME: home,
    PH_AGENT_WORKSPACE: join(home, "workspace"),
    PHONE_HARNESS_TELEMETRY: "0",
    PHONE_HARNESS_NO_UPDATE_CHECK: "1",
    DO_NOT_TRACK: "1",
  };
  return {
    /** One process for each script, as the package is meant to be used. */
    run: (script: string) => execa(uvx, args, { input: script, env: settings }),
    stop: () => rm(home, { recursive: true, force: true }),
  };
}
