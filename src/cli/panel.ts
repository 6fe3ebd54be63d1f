import { setTimeout as sleep } from "node:timers/promises";
import type { PanelOptions } from "../../tui/model.ts";
import type { Controls, PhoneList } from "../contracts/state.ts";
import { Monitor } from "../control/monitor.ts";

const PHONES_POLL_MS = 3000;

export const onTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export async function panel(options: PanelOptions): Promise<void> {
  if (!onTerminal()) return (await import("./show.ts")).status({});
  await openPanel(async () => (await import("./phone-list.ts")).listPhonesOrProblem(), options);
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
    await monitor.refresh(await listPhones());
    await sleep(PHONES_POLL_MS, undefined, { ref: false });
  }
}
