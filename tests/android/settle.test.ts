import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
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

test.concurrent("a slow read and a quick one, which may have seen the same frame, are not rest", async () => {
  let answered;
  const read = async () => {
    // The app holds up the first read, which then looks in the same instant as any that follows at once.
    if (!answered) await sleep(120);
    const walkMs = answered ? 1 : 120;
    answered ??= performance.now();
    return { nodes: rows(performance.now() - answered < 30 ? 50 : 0), keyboard: false, walkMs };
  };
  expect(await awaitReadable({ read })).toEqual(rows(0));
});

test.concurrent("two long walks that agree are rest", async () => {
  let reads = 0;
  const read = async () => {
    reads++;
    await sleep(110);
    return { nodes: rows(0), keyboard: false, walkMs: 105 };
  };
  expect([await awaitReadable({ read }), reads]).toEqual([rows(0), 2]);
});

describe.concurrent("skimming a list", () => {
  /** The ten rows from `top` on, moved by `shift`. */
  const page = (top, shift = 0) => Array.from({ length: 10 }, (_, at) => row(`Row ${top + at}`, at * 100 + shift));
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

  test.each([
    ["snaps into place", page(8, 30)],
    ["changes its labels late", changed(page(8), 2, ({ text }) => ({ text: `Number of ${text}` }))],
  ])("does not trust a list that %s", async (_, first) => {
    expect(await skim(first, page(8), false)).toEqual({ nodes: page(8), prompt: false, once: false });
  });

  test.each([
    ["has blank rows", changed(page(8), 7, () => ({ text: "" }))],
    ["has placeholders", changed(page(8), 7, () => ({ text: "Loading" }))],
    ["shows a spinner", [...page(8), { ...row("", 950), class: "ProgressBar", w: 100 }]],
    ["moved while it was read", changed(page(8), 1, ({ y }) => ({ y: y - 7 }))],
    ["shares no row with the last", page(12)],
    ["has not moved yet", page(0)],
  ])("waits for a trusted list after all, if it %s", async (_, first) => {
    expect(await skim(first, page(8), true)).toEqual({ nodes: page(8), prompt: false, once: false });
  });
});
