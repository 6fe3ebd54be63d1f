import { execa } from "execa";
import { type CloudSession, detach, readCloudState, sessionState } from "./cloud-state.ts";
import { packageCommand, packageEnvironment } from "./uvx.ts";

/** Runs the package's `phone-harness cloud ARGS` on this terminal, and resolves to its exit status. */
export async function runCloudCommand(args: readonly string[], telemetry: boolean): Promise<number> {
  const before = attachedSession();
  // The package refuses to stop a session that has already ended.
  if (before && !before.link && args.join(" ") === "stop" && !process.env.PHONE_HARNESS_SESSION) {
    detach(before);
    console.log(
      `Detached from cloud session ${before.sid}, which had ended. Scripts use this computer's phone again.\n` +
        "`phone-harness cloud ls` shows whether anything is still running.",
    );
    return 0;
  }

  const command = await packageCommand(["phone-harness", "cloud", ...args], { notice: console.error });
  const { exitCode = 1 } = await execa(...command, {
    env: packageEnvironment(telemetry),
    stdio: "inherit",
    reject: false,
  });

  const after = attachedSession();
  if (exitCode === 0 && args.includes("stop") && after && !after.link) {
    // Stopping some other session does not release an attached one that has ended by itself.
    const endedByThis = before?.link && sessionState(after) === "lost";
    if (endedByThis || args.includes("--all")) detach(after);
  }
  return exitCode;
}

/** Reading also notes the attached session, before the package can erase it. */
function attachedSession(): CloudSession | undefined {
  try {
    return readCloudState().attached;
  } catch {
    // A damaged file must not stand between the owner and a phone that is billing. Scripts report it.
    return undefined;
  }
}
