import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunResult } from "../../src/contracts/request.ts";
import { Core } from "../../src/core/core.ts";
import { toolContent } from "../../src/core/tool.ts";
import { openTerminal } from "../../tests/support/terminal.ts";
import { markdownTable } from "../figures.ts";
import { peakMegabytes } from "../memory.ts";
import { CLI, command, inWorld, medianMs, shownMs, type World } from "./world.ts";

const EXAMPLE = 'ensure_device()\nopen_app("Settings")\nwait_stable()\nprint([o["text"] for o in screen()][:12])';
const MANY = 50;
/** Long enough for the next Python to have started, and far shorter than a model's turn. */
const BETWEEN_CALLS_MS = 200;

export async function measureTargets(): Promise<void> {
  const rows = [...(await inWorld(oneCore)), ...(await inWorld(manyPhones))];
  console.log(markdownTable(["What", "Measured", "Target"], rows));
}

async function oneCore(world: World): Promise<string[][]> {
  await world.plug();
  const core = await Core.start({ client: "mcp" });
  const noOp = async (): Promise<void> => {
    const ticket = await core.admit({ code: "pass", caller: { standing: "owner", label: "bench" } });
    assert.deepEqual(await toolContent(await ticket.run()), [{ type: "text", text: "Exit code 0." }]);
  };
  const stop = new Stopper(core);
  try {
    const warm = await medianMs(101, noOp, () => sleep(BETWEEN_CALLS_MS));
    const backToBack = await medianMs(51, noOp);
    const stopping = (count: number) =>
      medianMs(
        7,
        () => stop.confirm(),
        () => stop.startProcesses(count),
      );
    return [
      ["A warm no-op `phone_exec`, gate included", `${shownMs(warm)} ms`, "10 ms"],
      ["The same with no gap, so that each waits for Python to start", `${shownMs(backToBack)} ms`, ""],
      ["A confirmed stop of 100 processes", `${shownMs(await stopping(100))} ms`, "200 ms"],
      ["Of 1,000", `${shownMs(await stopping(1000))} ms`, ""],
    ];
  } finally {
    await core.close();
  }
}

class Stopper {
  #cancel = new AbortController();
  #result?: Promise<RunResult>;

  constructor(private readonly core: Core) {}

  async startProcesses(count: number): Promise<void> {
    this.#cancel = new AbortController();
    const code = `from subprocess import Popen\nfor _ in range(${count}): Popen(["sleep", "99"], start_new_session=True)\nprint()\nwait(99)`;
    const ticket = await this.core.admit({
      code,
      caller: { standing: "person", label: "bench" },
      signal: this.#cancel.signal,
    });
    await new Promise((output) => {
      this.#result = ticket.run({ output });
    });
  }

  async confirm(): Promise<void> {
    this.#cancel.abort();
    const result = await this.#result;
    assert.ok(result?.stopConfirmed && result.outcome === "cancelled");
  }
}

async function manyPhones(world: World): Promise<string[][]> {
  const phones = [await world.plug("phone")];
  const measure = async (): Promise<{ ms: number; megabytes: number }> => {
    const reset = (): void => {
      for (const phone of phones) phone.reset();
    };
    const start = () => command(["run", "--all", "--json"], EXAMPLE);
    const ms = await medianMs(
      5,
      async () => {
        const results: RunResult[] = JSON.parse((await start()).stdout);
        assert.equal(results.filter(({ stdout }) => stdout.includes("Battery")).length, phones.length);
      },
      reset,
    );
    // Apart, because sampling a hundred processes would slow down the timed rounds.
    reset();
    const running = start();
    return {
      ms,
      megabytes: await peakMegabytes(
        () => running.pid,
        async () => void (await running),
        "Pss",
      ),
    };
  };
  const one = await measure();
  while (phones.length < MANY) phones.push(await world.plug("phone"));
  const many = await measure();
  const keyMs = await panelKeyMs();
  const times = `${(many.ms / one.ms).toFixed(2)}x (${shownMs(many.ms)} ms against ${shownMs(one.ms)}), simulated`;
  return [
    [`\`run --all\` on ${MANY} phones, against one`, times, "2x"],
    [
      "Memory for each further phone (PSS)",
      `${((many.megabytes - one.megabytes) / (MANY - 1)).toFixed(1)} MB`,
      "15 MB",
    ],
    [`From a key to the panel's next view, while ${MANY} phones are read`, `${shownMs(keyMs)} ms`, ""],
  ];
}

async function panelKeyMs(): Promise<number> {
  const panel = openTerminal(process.execPath, [CLI, "panel"]);
  const running = command(["run", "--all"], "for _ in range(6): print(look()); wait(0)");
  try {
    await panel.waitFor("look(");
    const back = (): Promise<unknown> => {
      panel.press("1");
      return panel.waitFor("Helper calls");
    };
    const help = (): Promise<unknown> => {
      panel.press("?");
      return panel.waitFor("List the keys");
    };
    return await medianMs(21, help, back);
  } finally {
    await running;
    await panel.close();
  }
}
