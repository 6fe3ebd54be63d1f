import { execa } from "execa";
import which from "which";
import { HarnessError } from "../../errors.ts";
import { packagePath } from "../../package-path.ts";
import { PHONE_HARNESS_VERSION } from "./pin.ts";

const FROM_PACKAGE = ["--python", ">=3.10", "--from", `phone-harness==${PHONE_HARNESS_VERSION}`];
const DO_NOTHING = ["python", "-I", "-c", "pass"];

export interface FetchOptions {
  signal?: AbortSignal;
  /** Told when a download starts. */
  notice?(text: string): void;
  /** How long the download may take, in milliseconds. */
  timeout?: number;
}

/**
 * The command line that runs a program of the pinned package, which is downloaded first if uv lacks it. The command
 * is offline, since uv would otherwise consult the index on every start and fail without it.
 */
export async function packageCommand(program: string[], options: FetchOptions): Promise<[string, string[]]> {
  const uvx = await which("uvx", { nothrow: true });
  if (!uvx) {
    throw new HarnessError(
      "iPhones and cloud phones need uv, and there is no uvx on PATH. Install it with `phone-harness doctor --fix`.",
    );
  }
  const offline = ["--offline", ...FROM_PACKAGE];
  const cached = await execa(uvx, [...offline, ...DO_NOTHING], { stdio: "ignore", reject: false });
  if (cached.failed) await download(uvx, options);
  return [uvx, [...offline, ...program]];
}

export function packageEnvironment(telemetry: boolean): NodeJS.ProcessEnv {
  return {
    ...process.env,
    PHONE_HARNESS_TELEMETRY: telemetry ? "1" : "0",
    PHONE_HARNESS_NO_UPDATE_CHECK: "1",
    // The package reads its workspace's .env, where an agent could redirect the cloud sign-in. This folder has none.
    PH_AGENT_WORKSPACE: packagePath("src/phone/bridge"),
  };
}

async function download(uvx: string, { signal, notice, timeout }: FetchOptions): Promise<void> {
  const name = `Phone Harness ${PHONE_HARNESS_VERSION}`;
  notice?.(`Fetching ${name} through uv. This happens once and can take a minute.`);
  const { failed, timedOut, stderr } = await execa(uvx, ["--quiet", ...FROM_PACKAGE, ...DO_NOTHING], {
    stdin: "ignore",
    cancelSignal: signal,
    timeout,
    reject: false,
  });
  signal?.throwIfAborted();
  if (timedOut) {
    throw new HarnessError(
      `The first fetch of ${name} is slow and was stopped; nothing was sent to the phone. Try again, or run ` +
        "`phone-harness cloud --help` in a terminal, which fetches it with no time limit.",
    );
  }
  if (failed) {
    throw new HarnessError(
      `uv could not fetch ${name}, which it must do once. Check this computer's network connection and try ` +
        `again. uv said: ${stderr.slice(-600)}`,
    );
  }
}
