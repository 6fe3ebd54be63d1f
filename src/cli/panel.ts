import { setTimeout as sleep } from "node:timers/promises";
import type { Controls } from "../contracts/state.ts";
import { Monitor } from "../control/monitor.ts";
import { messageOf } from "../errors.ts";
import type { PhoneList } from "./phone-list.ts";

const PHONES_POLL_MS = 3000;

export const onTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

interface PanelOptions {
  readOnly?: boolean;
  screenReader?: boolean;
}

export async function panel(options: PanelOptions): Promise<void> {
  if (!onTerminal()) return (await import("./show.ts")).status({});
  await openPanel(async () => (await import("./phone-list.ts")).listPhones(), options);
}

/** Runs the panel until the operator leaves it. */
export async function openPanel(listPhones: () => Promise<PhoneList>, options: PanelOptions = {}): Promise<void> {
  const { runPanel } = await import("../../tui/panel.tsx");
  const monitor = new Monitor().attach({ answers: !options.readOnly });
  const left = new AbortController();
  const controls: Controls = {
    state: () => monitor.state(),
    subscribe: (listener) => monitor.subscribe(listener),
    async send(command) {
      if (command.type !== "screenshot")
        return (await import("../control/commands.ts")).obey(monitor, command, "panel");
      return `Saved ${await (await import("./fresh-screenshot.ts")).freshScreenshot(monitor, command.phone)}`;
    },
  };
  const shown = runPanel(controls, options);
  void pollPhones(monitor, listPhones, left.signal);
  try {
    await shown;
  } finally {
    left.abort();
    await monitor.close();
  }
}

async function pollPhones(monitor: Monitor, listPhones: () => Promise<PhoneList>, left: AbortSignal): Promise<void> {
  while (!left.aborted) {
    await monitor.refresh(await listPhones().catch((error: unknown) => ({ phones: [], problems: [messageOf(error)] })));
    await sleep(PHONES_POLL_MS, undefined, { ref: false });
  }
}
