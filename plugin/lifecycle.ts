import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { AUTO_RUN_SETTING, PLUGIN_ID } from "../src/contracts/openclaw.ts";
import { messageOf } from "../src/errors.ts";
import type { Harness } from "./harness.ts";
import { shared } from "./shared.ts";

/** A retired harness is no longer `current`, but stays `open` until its last script ends. */
const harnesses = shared("harnesses", (): { current?: Promise<Harness>; open: Set<Harness> } => ({ open: new Set() }));

/** Keeps one core per Gateway, and ends its grants with the conversation, on a reload and on shutdown. */
export function registerLifecycle(api: OpenClawPluginApi): void {
  api.registerReload({ noopPrefixes: [AUTO_RUN_SETTING] });
  api.registerService({
    id: PLUGIN_ID,
    // The service's copy of the package lasts longest, and the core reads files from the copy that started it.
    async start() {
      await retire(api, harnesses.current);
      await currentHarness(api);
    },
    stop: () => retire(api, harnesses.current),
  });

  // `/new` keeps the session's key and its id: this event is the only sign of it.
  api.on("session_end", (event, context) => {
    const session = event.sessionKey ?? context.sessionKey;
    if (session) for (const { core } of harnesses.open) core.endSession(session);
  });

  api.on("gateway_stop", async ({ reason }) => {
    if (reason === "plugin replacement") return;
    harnesses.current = undefined;
    await Promise.all([...harnesses.open].map(({ core }) => core.close()));
    harnesses.open.clear();
  });
}

/** Starts one where no service has: in `openclaw agent --local`, or after a start that failed. */
export function currentHarness(api: OpenClawPluginApi): Promise<Harness> {
  if (harnesses.current) return harnesses.current;
  const starting = import("./harness.ts").then(({ startHarness }) => startHarness(api));
  harnesses.current = starting;
  starting.then(
    (harness) => harnesses.open.add(harness),
    () => forget(starting),
  );
  api.lifecycle.onDispose?.(() => retire(api, starting));
  return starting;
}

/** Drops its grants, and does not wait for its scripts: OpenClaw gives a plugin five seconds to stop. */
async function retire(api: OpenClawPluginApi, starting: Promise<Harness> | undefined): Promise<void> {
  if (!forget(starting)) return;
  const harness = await starting?.catch(() => undefined);
  harness?.core
    .retire()
    .catch((error: unknown) => api.logger.warn(`Phone Harness did not close cleanly: ${messageOf(error)}`))
    .finally(() => harnesses.open.delete(harness));
}

function forget(starting: Promise<Harness> | undefined): boolean {
  if (harnesses.current !== starting) return false;
  harnesses.current = undefined;
  return true;
}
