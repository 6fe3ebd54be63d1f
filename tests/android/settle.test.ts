import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { WalkPace } from "../../src/phone/android/resident/walk-pace.ts";
import { awaitReadable, awaitRest } from "../../src/phone/android/settle.ts";

const row = (text, y) => ({
  text,
  desc: "",
  hint: "",
  id: "",
  class: "TextView",
  clickable: true,
  x: 540,
  y,
  w: 1080,
  h: 100,
});
const rows = (shift) => Array.from({ length: 8 }, (_, index) => row(`Row ${index}`, index * 100 + shift));

/** A screen that is different at every read. */
function restless(nodesAt) {
  let reads = 0;
  return { read: async () => ({ nodes: nodesAt(reads++), keyboard: false }) };
}

test.concurrent("an element that never stops moving is left out, so that it cannot be aimed at", async () => {
  expect(await awaitReadable(restless((step) => [...rows(0), row("Offer", 900 + step)]))).toEqual(rows(0));
});

test.concurrent("a screen that never stops moving is not read", async () => {
  await expect(awaitReadable(restless(rows))).rejects.toThrow(/would not settle/);
});

test.concurrent("a ticking label keeps a screen from being at rest, but not from being read", async () => {
  const ticking = () => restless((step) => [...rows(0), row(`00:${step}`, 900)]);
  expect(await awaitRest(ticking(), 300)).toBeNull();
  expect(await awaitReadable(ticking())).toHaveLength(9);
});

test.concurrent("quick reads that agree are not rest until they span 100 ms", async () => {
  const reads = [];
  const read = async () => {
    reads.push(performance.now());
    return { nodes: rows(Math.min(reads.length, 3)), keyboard: false };
  };
  expect(await awaitReadable({ read })).toEqual(rows(3));
  expect(reads.at(-1) - reads[2]).toBeGreaterThanOrEqual(99);
});

test.concurrent("a read that was held up and one straight after it, which may see the same frame, are not rest", async () => {
  let answered;
  const read = async () => {
    if (!answered) await sleep(120);
    answered ??= performance.now();
    return { nodes: rows(performance.now() - answered < 30 ? 50 : 0), keyboard: false, leastWalkMs: 1 };
  };
  expect(await awaitReadable({ read })).toEqual(rows(0));
});

test("a walk's least time goes by the quickest of several, not by one that the app held up", () => {
  const pace = new WalkPace();
  const least = (elapsedMs, nodeCount = 50) => pace.leastMs({ elapsedMs: `${elapsedMs}`, nodeCount: `${nodeCount}` });
  expect([900, 900, 100, 900, 900].map((ms) => least(ms))).toEqual([0, 0, 0, 0, 100]);
  expect([least(900, 10), pace.leastMs({})]).toEqual([20, 0]);
});
