import { expect, test } from "vitest";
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
