import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { WalkPace } from "../../src/phone/android/resident/walk-pace.ts";
import { awaitReadable, awaitRest, awaitSkimmable } from "../../src/phone/android/settle.ts";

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

describe.concurrent("skimming a list", () => {
  /** The ten rows from `top` on, moved by `shift`. */
  const page = (top, shift = 0) => [
    { ...row("", 450), h: 1000, depth: 0, scrollable: true },
    ...Array.from({ length: 10 }, (_, at) => ({ ...row(`Row ${top + at}`, at * 100 + shift), depth: 1 })),
  ];
  const changed = (nodes, from, change) => nodes.map((node, at) => (at < from ? node : { ...node, ...change(node) }));

  /** After a scroll from `page(0)`, the first read gives `first` and the later ones `atRest`. */
  async function skim(first, atRest, prompt) {
    let reads = 0;
    const read = async () => ({ nodes: reads++ ? [...atRest] : first, keyboard: false });
    const awaited = { before: page(0), until: performance.now() + 300 };
    const skimmed = await awaitSkimmable({ read, awaited }, prompt);
    expect(skimmed.once).toBe(reads === 1);
    return skimmed;
  }

  test("takes one read only once the list has been seen to be ready at the first", async () => {
    expect(await skim(page(8), page(8), false)).toEqual({ nodes: page(8), prompt: true, once: false });
    expect(await skim(page(8), page(8), true)).toEqual({ nodes: page(8), prompt: true, once: true });
  });

  test("learns nothing from a pull that moves nothing", async () => {
    expect(await skim(page(0), page(0), false)).toMatchObject({ prompt: false });
  });

  test.each([
    ["snaps into place", page(8, 30)],
    ["changes its labels late", changed(page(8), 3, ({ text }) => ({ text: `Number of ${text}` }))],
  ])("does not trust a list that %s", async (_, first) => {
    expect(await skim(first, page(8), false)).toEqual({ nodes: page(8), prompt: false, once: false });
  });

  test.each([
    ["has one blank row", page(8).with(6, { ...page(8)[6], text: "" })],
    ["has relabelled a row of the last screenful", page(8).with(2, { ...page(8)[2], text: "Renamed" })],
    ["has placeholders", changed(page(8), 7, () => ({ text: "Loading" }))],
    ["shows a spinner", [...page(8), { ...row("", 950), class: "ProgressBar", w: 100 }]],
    ["moved while it was read", changed(page(8), 2, ({ y }) => ({ y: y - 7 }))],
    ["shares no row with the last", page(12)],
    ["has not moved yet", page(0)],
  ])("waits for a trusted list after all, if it %s", async (_, first) => {
    expect(await skim(first, page(8), true)).toEqual({ nodes: page(8), prompt: false, once: false });
  });
});
