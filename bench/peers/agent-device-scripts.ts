import { join } from "node:path";
import type { startAgentDevice } from "../../tests/support/peers.ts";
import { ADDRESS, APPS, ROUTE, type TaskName } from "./tasks.ts";

export type AgentDevice = Awaited<ReturnType<typeof startAgentDevice>>;
type Call = AgentDevice["call"];
export type AgentDeviceScripts = Record<TaskName, (call: Call, folder: string) => Promise<string[]>>;

interface Snapshot {
  nodes: { label?: string; bundleId?: string }[];
}

/**
 * With `settle`, a step that changes the page uses the tool's own settle, as its manual advises. Without, each step
 * relies on the next one waiting for its target. Either way the snapshot that `open` returns is used.
 */
export function agentDeviceScripts({ settle }: { settle: boolean }): AgentDeviceScripts {
  const press = (call: Call, label: string) => call("interactions.press", { selector: `label="${label}"`, settle });
  const readPage = async (call: Call, app: string, text: string) => {
    if (!settle) await call("command.wait", { text });
    return read(call, app);
  };
  return {
    example: async (call) => (await open(call, APPS.settings)).slice(0, 12),
    async navigation(call) {
      await call("apps.open", { app: APPS.settings });
      for (const label of ROUTE) await press(call, label);
      return readPage(call, APPS.settings, "Fingerprint");
    },
    async form(call) {
      await call("apps.open", { app: APPS.form });
      for (const [label, text] of Object.entries(ADDRESS)) {
        await call("interactions.fill", { selector: `id="${APPS.form}:id/${label.toLowerCase()}"`, text });
      }
      await press(call, "Submit");
      return readPage(call, APPS.form, "Address saved");
    },
    async list(call) {
      const rows = new Set(await open(call, APPS.orders));
      for (let known = 0; rows.size > known; ) {
        known = rows.size;
        await call("interactions.scroll", { direction: "down", amount: 0.7, settle });
        for (const label of await read(call, APPS.orders)) rows.add(label);
      }
      return [...rows];
    },
    async screenshot(call, folder) {
      const path = join(folder, "screenshot.png");
      await call("capture.screenshot", { path });
      return [path];
    },
    // Its usual presentation of a snapshot runs out of time on so many nodes.
    crowd: async (call) => labelsOf(await call<Snapshot>("capture.snapshot", { raw: true }), APPS.seats),
  };
}

async function open(call: Call, app: string): Promise<string[]> {
  const { snapshot } = await call<{ snapshot: Snapshot }>("apps.open", { app, foreground: true });
  return labelsOf(snapshot, app);
}

async function read(call: Call, app: string): Promise<string[]> {
  return labelsOf(await call<Snapshot>("capture.snapshot"), app);
}

function labelsOf({ nodes }: Snapshot, app: string): string[] {
  return nodes.flatMap(({ label, bundleId }) => (label && bundleId === app ? [label] : []));
}
