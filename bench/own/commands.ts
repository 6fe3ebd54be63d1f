import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Ticket } from "../../src/contracts/request.ts";
import { readHistory } from "../../src/control/history.ts";
import { Core } from "../../src/core/core.ts";
import { stateFolder } from "../../src/settings/folders.ts";
import { markdownTable } from "../figures.ts";
import { command, inWorld, medianMs, shownMs, type World } from "./world.ts";

const ROUNDS = 7;
/** Each is multiplied by the scale. */
const USUAL = { phones: 1, history: 1000, scriptLines: 100, outputBytes: 100_000, processes: 10 };

/** Each command from a cold start, beside a running core, at the usual size and at ten times that. */
export async function measureCommands(): Promise<void> {
  const usual = await inWorld((world) => timeCommands(world, 1));
  const large = await inWorld((world) => timeCommands(world, 10));
  const rows = [...usual].map(([name, ms]) => [name, shownMs(ms), shownMs(large.get(name) ?? Number.NaN)]);
  console.log(markdownTable(["Command, ms", "Usual", "Ten times"], rows));
}

async function timeCommands(world: World, scale: number): Promise<Map<string, number>> {
  const { address: phone } = await world.plug();
  for (let count = 1; count < USUAL.phones * scale; count++) await world.plug();
  const onPhone = ["--phone", phone];
  const script = 'find_text("Settings")\n'.repeat(USUAL.scriptLines * scale);
  const times = new Map([
    ["`node -e 0`, for comparison", await medianMs(ROUNDS, () => execa(process.execPath, ["-e", "0"]))],
  ]);
  const time = async (name: string, args: () => string[], input?: string, prepare?: () => Promise<unknown>) => {
    times.set(name, await medianMs(ROUNDS, () => command(args(), input), prepare));
  };

  await command(onPhone, "look()");
  const past = fillHistory(USUAL.history * scale);
  await time("`run`, a no-op", () => onPhone, "pass");
  await time("`run --confined`", () => [...onPhone, "--confined"], "pass");
  await time("`run`, printing", () => onPhone, `print("x" * ${USUAL.outputBytes * scale})`);
  await time("`run --all`", () => ["--all"], "look()");
  await time("`check`", () => ["check"], script);

  const core = await Core.start({ client: "mcp" });
  let ticket: Ticket | undefined;
  const ask = async (code = "import os"): Promise<Ticket> => {
    const caller = { standing: "owner", label: "bench" } as const;
    ticket = await core.admit({ code, phone, caller, chat: { limit: 500 } });
    void ticket.run();
    return ticket;
  };
  const startProcesses = async (): Promise<void> => {
    const code = `import subprocess\nfor _ in range(${USUAL.processes * scale}): subprocess.Popen(["sleep", "99"])\nwait(99)`;
    (await ask(code)).answer("allow-once", "chat");
    await sleep(1000);
  };
  const id = (): string => ticket?.id ?? "";
  try {
    await time("`approve`", () => ["approve", id()], "", ask);
    await time("`deny`", () => ["deny", id()], "", ask);
    await time("`kill`", () => ["kill", id()], "", startProcesses);
    await time("`trust`", () => ["trust", past]);
    const untrust = /revoke (\w+)/.exec((await command(["trust", past])).stdout)?.[1] ?? "";
    await time(
      "`revoke`",
      () => ["revoke", untrust],
      "",
      () => command(["trust", past]),
    );
    const plain = [
      "pause",
      "resume",
      "config get",
      "config set telemetry false",
      "phones",
      "history",
      "history --json",
    ];
    for (const line of plain) await time(`\`${line}\``, () => line.split(" "));
    await time("`history ID`", () => ["history", past]);
    await time("`screenshot`", () => ["screenshot", ...onPhone]);
    await time(
      "`doctor android`",
      () => ["doctor", "android"],
      "",
      async () => Object.assign(process.env, { ANDROID_SERIAL: phone }),
    );
    await time("`demo --yes`", () => ["demo", "--yes"]);
    await startProcesses();
    await time("`status`, during a run", () => ["status"]);
  } finally {
    await core.close();
  }
  return times;
}

/** Copies the one real entry, and returns its id. */
function fillHistory(count: number): string {
  const [entry] = readHistory().entries;
  if (!entry) throw new Error("The first run left no history.");
  for (let index = 1; index < count; index++) {
    const copy = { ...entry, id: index.toString(16).padStart(10, "0"), askedAt: entry.askedAt - index };
    writeFileSync(join(stateFolder(), "history", `${copy.askedAt}-${copy.id}.json`), JSON.stringify(copy));
  }
  return entry.id;
}
