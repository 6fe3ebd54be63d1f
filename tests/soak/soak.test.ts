import { afterAll, beforeAll, expect, test } from "vitest";
import { adb, describeWith } from "../support/components.ts";
import { openclaw } from "../support/gateway.ts";
import { livingProcesses, repeatsIn, signaturesIn, strayFiles, tapsOn, whatRan } from "./evidence.ts";
import { numberIn, TAPS } from "./plan.ts";
import { Rig } from "./rig.ts";
import { soak } from "./soak.ts";

const count = Number(process.env.SOAK_SCRIPTS ?? 320);
const seed = Number(process.env.SOAK_SEED ?? 1);
const linux = { name: "Linux", present: process.platform === "linux", enable: "a Linux container" };
const needed = [linux, adb, openclaw].find(({ present }) => !present) ?? openclaw;

/** The parser, and a spare Python of each kind with its supervisor. */
const IDLE_PYTHONS = 5;
/** OpenClaw's own heap swings by this much, so small leaks are looked for by counting objects. */
const MEMORY_NOISE = 64e6;
const HANDLE_NOISE = 10;

describeWith(needed, `after ${count} scripts among faults, with seed ${seed}`, () => {
  let rig;
  let scripts;
  let history;
  let readings;
  let ran;

  beforeAll(
    async () => {
      rig = new Rig();
      await rig.start();
      ({ scripts, history, readings } = await soak(rig, { count, seed }));
      await rig.gateway.stop();
      ran = whatRan(rig, scripts);
      const outcomes = scripts.map(({ result }) => result.outcome ?? result.text.replace(/\b[\da-f]*\d\w*/g, "N"));
      process.stderr.write(`${tally(outcomes)}\n`);
    },
    600_000 + count * 2000,
  );
  afterAll(() => rig.stop(), 120_000);

  test("every way to decide and to end has been met, and the Gateway still served", () => {
    const met = history.flatMap(({ outcome, decision }) => [outcome, decision.by]);
    const wanted = ["ok", "failed", "timed-out", "killed", "denied", "interrupted", "chat", "panel", "grant"];
    expect(wanted.filter((way) => !met.includes(way))).toEqual([]);
    const lastQuarter = scripts.slice(-count / 4);
    expect(lastQuarter.filter(({ result }) => result.outcome === "ok").length).toBeGreaterThan(lastQuarter.length / 5);
  });

  test("no script ran unapproved, or on another phone than was approved", () => {
    expect(scripts.filter(({ number, consented }) => ran.has(number) && !consented)).toEqual([]);
    const taps = tapsOn(rig.phones).flat();
    expect(taps.filter(({ number, phone }) => scripts[number]?.phone !== phone)).toEqual([]);
  });

  test("no two scripts shared a phone", () => {
    const turns = tapsOn(rig.phones).flatMap((taps) =>
      taps.filter(({ number }, at) => number !== taps[at - 1]?.number),
    );
    expect(repeatsIn(turns.map(({ number }) => number))).toEqual([]);
  });

  test("no input and no script was repeated, and a script that succeeded lost none", () => {
    const taps = tapsOn(rig.phones).flatMap((taps) => taps.map(({ number, tap }) => number * TAPS + tap));
    expect(repeatsIn(taps)).toEqual([]);
    expect(repeatsIn(signaturesIn(rig.witness))).toEqual([]);
    const landed = new Set(taps);
    const isWhole = (number) => Array.from({ length: TAPS }).every((_, tap) => landed.has(number * TAPS + tap));
    expect(scripts.filter(({ number, result }) => result.outcome === "ok" && !isWhole(number))).toEqual([]);
  });

  test("no process was left, between rounds or after the Gateway", async () => {
    for (const { processes } of readings) {
      const others = processes.filter((command) => !/^openclaw|\/node_modules\/openclaw\//.test(command));
      expect(others.filter((command) => !command.includes("python"))).toEqual([]);
      expect(others.length, others.join("\n")).toBeLessThanOrEqual(IDLE_PYTHONS);
    }
    await expect.poll(livingProcesses).toEqual([]);
  });

  test("no temporary file was left, here or on a phone", () => {
    expect(strayFiles(rig, history)).toEqual([]);
  });

  test("every run is in history once, with the outcome that its caller was told", () => {
    expect(repeatsIn(history.map(({ code }) => numberIn(code)))).toEqual([]);
    const entries = new Map(history.map((entry) => [numberIn(entry.code), entry]));
    // A request that was still waiting when the Gateway was killed never became a run.
    const due = scripts.filter(({ number, asked, sawDeath }) => ran.has(number) || (asked && !sawDeath));
    expect(due.filter(({ number }) => !entries.has(number))).toEqual([]);
    const told = scripts.filter(({ result }) => result.outcome);
    expect(told.filter(({ number, result }) => entries.get(number)?.outcome !== result.outcome)).toEqual([]);
    const cutShort = scripts.filter(({ number }) => entries.get(number)?.outcome === "interrupted");
    expect(cutShort.filter(({ sawDeath }) => !sawDeath)).toEqual([]);
  });

  test("nothing was thrown into the Gateway", () => {
    expect(readings.flatMap(({ uncaught }) => uncaught)).toEqual([]);
  });

  test("memory and open handles are flat", () => {
    const steady = readings.filter(({ steady }) => steady);
    expect(steady.at(-1).bytes - steady[0].bytes).toBeLessThan(MEMORY_NOISE);
    const [first, last] = [steady[0], steady.at(-1)];
    expect(last.objects - first.objects).toBeLessThan((last.sent - first.sent) / 2);
    expect(readings.at(-1).handles - readings[0].handles).toBeLessThan(HANDLE_NOISE);
  });
});

function tally(words) {
  const counts = new Map();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].map(([word, times]) => `${String(times).padStart(6)} ${word.slice(0, 200)}`).join("\n");
}
