import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { escapeArg } from "@yume-chan/adb";
import { AdbServer } from "../../src/phone/android/adb-server.ts";
import { extractHierarchy, parseHierarchy } from "../../src/phone/android/hierarchy.ts";
import { converse, exchange, type Link } from "../../src/phone/android/link.ts";
import { LAUNCHER_INTENT } from "../../src/phone/android/packages.ts";
import { Session } from "../../src/phone/android/resident/session.ts";
import { touchPlan } from "../../src/phone/android/resident/touch-plan.ts";
import { shell } from "../../src/phone/android/shell.ts";
import { stockDump } from "../../src/phone/android/stock-dump.ts";
import type { Point, UiNode } from "../../src/phone/phone.ts";
import type { VirtualPhone } from "../../src/virtual/serve.ts";
import { LAUNCHERS } from "../../src/virtual/ui/apps.ts";
import type { Contender, Target } from "./contenders.ts";
import { ADDRESS, APPS, LAST_ROW, ROUTE, type TaskName } from "./tasks.ts";

// What the phone itself takes: one input and one read a step. There is no Python and no check of any kind, and the
// virtual phone says when it is at rest, which no real tool can know.

interface Route {
  read(): Promise<string>;
  tap(at: Point): Promise<unknown>;
  fill(at: Point, text: string): Promise<unknown>;
  scroll(from: Point, to: Point): Promise<unknown>;
}

/** After so long Android takes a finger to have stopped. */
const LEAST_REST_MS = 40;

export async function floor({ phone, env, folder }: Target, resident: boolean): Promise<Contender> {
  const address = `127.0.0.1:${env.ANDROID_ADB_SERVER_PORT}`;
  const link = new AdbServer({ address, residentReader: () => false }).link(`${phone.address}@${address}`);
  let session: Session | undefined;
  return {
    pid: () => undefined,
    async warmUp() {
      if (!resident || session?.alive) return;
      session = new Session(link);
      await session.start();
      session.shells.stop();
    },
    async perform(task) {
      // As if a shell were always waiting for its command.
      phone.timing.shell = 0;
      // The dump is the quicker read of so many nodes.
      if (task === "crowd") await session?.stop();
      const route = session?.alive ? readerRoute(session, phone) : stockRoute(link);
      return task === "screenshot" ? screenshot(link, folder) : walk(task, link, route);
    },
    stop: async () => session?.stop(),
  };
}

async function walk(task: TaskName, link: Link, route: Route): Promise<string[]> {
  const read = async () => parseHierarchy(extractHierarchy(await route.read()) ?? "").nodes;
  const find = async (label: string) => one(await read(), ({ text, hint }) => text === label || hint === label);
  const open = (app: string) => {
    const { activity } = one(LAUNCHERS, (launcher) => launcher.app.package === app);
    return shell(link, `am start ${LAUNCHER_INTENT} -n ${app}/${activity}`);
  };

  if (task === "example" || task === "navigation") await open(APPS.settings);
  if (task === "navigation") for (const label of ROUTE) await route.tap(await find(label));
  if (task === "form") {
    await open(APPS.form);
    for (const [label, text] of Object.entries(ADDRESS)) await route.fill(await find(label), text);
    await route.tap(await find("Submit"));
  }
  if (task !== "list") return labelsOf(await read());

  await open(APPS.orders);
  const rows = new Set<string>();
  for (;;) {
    const nodes = await read();
    for (const label of labelsOf(nodes)) rows.add(label);
    if (rows.has(LAST_ROW)) return [...rows];
    const { x, y, h } = one(nodes, (node) => node.scrollable);
    await route.scroll({ x, y: y + h / 2 - 1 }, { x, y: y - h / 2 });
  }
}

function stockRoute(link: Link): Route {
  const input = (...commands: string[]) => shell(link, commands.map((command) => `input ${command}`).join(" && "));
  const words = ({ x, y }: Point) => `${x} ${y}`;
  return {
    read: () => stockDump(link, new AbortController().signal),
    tap: (at) => input(`tap ${words(at)}`),
    fill: (at, text) => input(`tap ${words(at)}`, `text ${escapeArg(text)}`),
    scroll: (from, to) =>
      input(`motionevent DOWN ${words(from)}`, `motionevent MOVE ${words(to)}`, `motionevent UP ${words(to)}`),
  };
}

function readerRoute(session: Session, phone: VirtualPhone): Route {
  return {
    async read() {
      await phone.settled();
      return (await session.ask({ verb: "snapshot-immediate" })).body;
    },
    tap: ({ x, y }) => session.ask({ verb: "input", payload: { kind: "tap", x, y } }),
    fill: ({ x, y }, text) => session.ask({ verb: "input", payload: { kind: "fill", x, y, text } }),
    scroll: (from, to) => session.ask(touchPlan(from, to, 1, LEAST_REST_MS)),
  };
}

async function screenshot(link: Link, folder: string): Promise<string[]> {
  const path = join(folder, "floor.png");
  await writeFile(path, await converse(link, "exec:screencap -p", { seconds: 30 }, exchange));
  return [path];
}

function one<Item>(items: readonly Item[], wanted: (item: Item) => boolean): Item {
  const found = items.find(wanted);
  if (!found) throw new Error("The next step's target is not there.");
  return found;
}

const labelsOf = (nodes: UiNode[]): string[] => nodes.map(({ text, desc }) => text || desc).filter(Boolean);
