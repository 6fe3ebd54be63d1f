import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../../src/contracts/request.ts";
import { Core } from "../../src/core/core.ts";
import { readJsonOrNothing } from "../../src/settings/json-file.ts";
import { openTerminal, type Terminal } from "../../tests/support/terminal.ts";
import { markdownTable, median } from "../figures.ts";
import { CLI, inWorld, shownMs } from "./world.ts";

const RUNS = 10_000;
const STARTS = 7;
const EVENTS = 40;
const IDLE_MS = 20_000;
/** V8 tidies up for a few seconds after a busy spell. */
const CALM_MS = 10_000;

/** Measures the built `phone-harness panel` in a 160x48 pseudo-terminal, watching real runs on the virtual phone. */
export async function measurePanel(): Promise<void> {
  console.log(markdownTable(["What", "Measured", "Target"], await inWorld(watchRuns)));
}

async function watchRuns(): Promise<string[][]> {
  const firstFrameMs = await firstFrame();
  const core = await Core.start({ client: "cli" });
  const report = join(tmpdir(), "usage.json");
  const panel = openTerminal(process.execPath, ["--expose-gc", `--import=${reporter(report)}`, CLI, "panel"]);
  try {
    await panel.waitFor(`(pid ${process.pid})`);
    const eventMs = await eventDelay(core, panel);
    const usage = (): Promise<Usage> => usageOf(panel, report);

    let early = await usage();
    for (let run = 1; run <= RUNS; run++) {
      await runScript(core, `print("run ${run} is over")`);
      if (run === RUNS / 10) early = await usage();
    }
    await panel.waitFor(`│ run ${RUNS} is over`);
    const late = await usage();

    await sleep(CALM_MS);
    const before = await usage();
    await sleep(IDLE_MS);
    const idleCpuPercent = (((await usage()).cpuMsBefore - before.cpuMsAfter) / IDLE_MS) * 100;
    const heap = [early, late].map(({ heapBytes }) => (heapBytes / 1e6).toFixed(1));
    return [
      ["From starting the process to a whole frame", `${shownMs(firstFrameMs)} ms`, "400 ms"],
      ["From a script's output to that text on screen", `${shownMs(eventMs)} ms`, "50 ms"],
      ["One processor's load when idle", `${idleCpuPercent.toFixed(2)}%`, "1%"],
      [`Live heap after ${RUNS / 10} runs, and after ${RUNS}`, `${heap.join(" MB, ")} MB`, "flat"],
    ];
  } finally {
    await panel.close();
    await core.close();
  }
}

async function firstFrame(): Promise<number> {
  const times: number[] = [];
  for (let start = 0; start < STARTS; start++) {
    const started = performance.now();
    const panel = openTerminal(process.execPath, [CLI, "panel"]);
    await panel.waitFor("q quit");
    times.push(performance.now() - started);
    await panel.close();
  }
  return median(times);
}

async function eventDelay(core: Core, panel: Terminal): Promise<number> {
  const delays: Promise<number>[] = [];
  await runScript(core, `for n in range(${EVENTS}):\n    wait(0.15)\n    print(f"event {n}.", flush=True)`, {
    output(_stream, text) {
      const printed = performance.now();
      if (text.trim())
        delays.push(panel.waitFor(`│ ${text.trim().split("\n")[0]}`).then(() => performance.now() - printed));
    },
  });
  return median(await Promise.all(delays));
}

async function runScript(core: Core, code: string, progress?: Progress): Promise<void> {
  const ticket = await core.admit({ code, phone: "virtual", caller: { standing: "person", label: "benchmark" } });
  const { outcome, stderr } = await ticket.run(progress);
  if (outcome !== "ok") throw new Error(`A benchmark script ended as ${outcome}: ${stderr}`);
}

/** CPU time is read on both sides of the collection that the heap figure needs, so that it can be left out. */
interface Usage {
  cpuMsBefore: number;
  heapBytes: number;
  cpuMsAfter: number;
}

/** A module for the panel's process that writes its `Usage` to a file when signalled. */
function reporter(path: string): string {
  const source = `
    import { writeFileSync } from "node:fs";
    const cpuMs = ({ user, system } = process.cpuUsage()) => (user + system) / 1000;
    process.on("SIGUSR2", () => {
      const cpuMsBefore = cpuMs();
      gc();
      const path = ${JSON.stringify(path)};
      writeFileSync(path, JSON.stringify({ cpuMsBefore, heapBytes: process.memoryUsage().heapUsed, cpuMsAfter: cpuMs() }));
    });`;
  return `data:text/javascript,${encodeURIComponent(source)}`;
}

async function usageOf(panel: Terminal, path: string): Promise<Usage> {
  rmSync(path, { force: true });
  process.kill(panel.pid, "SIGUSR2");
  for (;;) {
    await sleep(50);
    const usage = readJsonOrNothing(path);
    if (usage) return usage as Usage;
  }
}
