import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../src/errors.ts";
import type { Profile } from "../../src/virtual/conditions.ts";
import { startVirtualPhone, type VirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../../tests/support/adb.ts";
import { median } from "../figures.ts";
import { peakMegabytes } from "../memory.ts";
import { CONTENDERS, type Contender, type ContenderName, type Target } from "./contenders.ts";
import { TASKS, type TaskName } from "./tasks.ts";

export interface Figures {
  ms: number;
  roundTrips: number;
  megabytes: number;
}

export interface Result {
  contender: ContenderName;
  task: TaskName;
  /** A wrong result has no figures, only a `failure`. */
  figures?: Figures;
  failure?: string;
}

/** A quick task is repeated, and its median taken. */
const REPEATS = { most: 5, withinMs: 1500 };
/** An agent thinks between scripts, and a warm core starts its next Python meanwhile. */
const BETWEEN_SCRIPTS_MS = 200;
const EMPTY_SCRIPTS = 51;

/** Has the contenders take turns on one phone. */
export function measureTasks(profile: Profile, contenders: ContenderName[], tasks: TaskName[]): Promise<Result[]> {
  return withPhone(profile, async (phone, target) => {
    const results: Result[] = [];
    for (const name of contenders) {
      // Ends any reader that the last one left: it would block a stock dump, or spare the next one a start.
      phone.reset();
      const contender = await CONTENDERS[name](target);
      for (const task of tasks) {
        const outcome = await repeat(() => attempt(phone, contender, task).finally(contender.coolDown)).then(
          (figures) => ({ figures }),
          (error) => ({ failure: messageOf(error).replace(/\s+/g, " ").slice(0, 300) }),
        );
        const progress = "figures" in outcome ? `${Math.round(outcome.figures.ms)} ms` : outcome.failure;
        console.error(`${profile}, ${name}, ${task}: ${progress}`);
        results.push({ contender: name, task, ...outcome });
      }
      await contender.stop?.();
    }
    return results;
  });
}

/** The median times of a script that leaves the phone alone. The two take turns, since the machine's pace drifts. */
export function measureEmptyScript(): Promise<{ ours: number; theirs: number }> {
  return withPhone("instant", async (_phone, target) => {
    const ours = { ...(await CONTENDERS["stock, warm"](target)), times: [] as number[] };
    const theirs = { ...(await CONTENDERS["Phone Harness"](target)), times: [] as number[] };
    for (let script = 0; script < EMPTY_SCRIPTS; script++) {
      for (const { run, times } of [ours, theirs]) {
        await sleep(BETWEEN_SCRIPTS_MS);
        const started = performance.now();
        const [printed] = await run(`print(${script} + 1)`);
        times.push(performance.now() - started);
        if (printed !== String(script + 1)) throw new Error(`print(${script} + 1) printed ${printed}`);
      }
    }
    await Promise.all([ours.stop?.(), theirs.stop?.()]);
    return { ours: median(ours.times), theirs: median(theirs.times) };
  });
}

async function withPhone<Value>(
  profile: Profile,
  use: (phone: VirtualPhone, target: Target) => Promise<Value>,
): Promise<Value> {
  const folder = await mkdtemp(join(tmpdir(), "ph-bench-"));
  const phone = await startVirtualPhone({ profile });
  const server = await startAdbServer();
  try {
    await server.connect(phone.address);
    return await use(phone, { phone, serial: phone.address, env: server.env, folder });
  } finally {
    await server.stop();
    await phone.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function repeat(once: () => Promise<Figures>): Promise<Figures> {
  const runs: Figures[] = [];
  const all = (name: keyof Figures) => runs.map((run) => run[name]);
  const spent = () => all("ms").reduce((sum, ms) => sum + ms, 0);
  while (runs.length < REPEATS.most && spent() < REPEATS.withinMs) runs.push(await once());
  return { ms: median(all("ms")), roundTrips: median(all("roundTrips")), megabytes: Math.max(...all("megabytes")) };
}

async function attempt(phone: VirtualPhone, contender: Contender, task: TaskName): Promise<Figures> {
  const { screen, check } = TASKS[task];
  await contender.warmUp?.();
  phone.reset({ keepReader: contender.warmUp !== undefined });
  if (screen) phone.show(screen);
  await sleep(BETWEEN_SCRIPTS_MS);

  let printed: string[] = [];
  let ms = 0;
  const megabytes = await peakMegabytes(contender.pid, async () => {
    const started = performance.now();
    printed = await contender.perform(task);
    ms = performance.now() - started;
  });
  const roundTrips = phone.log.services.length;
  await phone.settled();
  await check(phone, printed);
  return { ms, roundTrips, megabytes };
}
