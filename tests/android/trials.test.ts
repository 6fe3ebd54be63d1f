import fc from "fast-check";
import { expect, test } from "vitest";
import { drive, labelsOf } from "./driver.ts";

const PHONES = 40;
const TRIALS_EACH = 25;
const TIMING = { hold: [0, 600], launch: [0, 800], slide: [0, 400], load: [0, 700], readerPerNode: [0, 3], motion: 1 };
const APPS = ["Settings", "com.example.ledger", "Messages"];
const TICKING = /^\d\d:\d\d\.\d\d$/;

/** A seeded walk over one phone. After each action the read must be what the phone goes on to rest at. */
async function walk(seed) {
  const reader = seed % 4 !== 0;
  // The stock dump refuses a screen that is never idle, which is tested on its own.
  const faults = { lazyLoading: seed % 3 !== 0, neverIdle: reader && seed % 2 === 0 };
  const { virtual, send, open } = await drive({ reader, seed, faults, timing: TIMING });
  const still = (labels) => labels.filter((label) => !TICKING.test(label));
  const wrong = [];
  let nodes = [];
  let trials = 0;
  for (const [move, pick] of fc.sample(fc.tuple(fc.nat(9), fc.nat()), { seed, numRuns: TRIALS_EACH, unbiased: true })) {
    // The phone names a row that was hit by its title, which may be out of view above its summary.
    const titles = (node) => node.text && node.id !== "android:id/summary" && node.h > 30;
    const rows = nodes.filter(
      (node, index) => titles(node) && nodes[index - 1]?.clickable && nodes[index - 1].depth < node.depth,
    );
    const row = rows[pick % rows.length];
    if (move === 0 || nodes[0]?.package.includes("launcher") !== false) await open(APPS[pick % APPS.length]);
    else if (move <= 2) await send("input.scroll", { x: 540, y: 1200, dx: 0, dy: -1700 + (pick % 600) });
    else if (move <= 4 || !row) await send("nav.back");
    else {
      await send("input.tap", row);
      const { hit, atRest } = virtual.log.inputs.at(-1);
      if (hit !== row.text || !atRest) wrong.push({ seed, trials, aimed: row.text, hit, atRest });
    }
    nodes = await send("tree");
    const { atRest } = virtual.screen();
    await virtual.settled();
    const [read, truth] = [still(labelsOf(nodes)), still(virtual.screen().labels)];
    if (read.join() !== truth.join()) wrong.push({ seed, trials, move, atRest, read, truth });
    trials++;
  }
  return { wrong, trials, taps: virtual.log.inputs.filter(({ kind }) => kind === "tap").length };
}

test("in 1,000 trials no read is stale and no tap lands on the wrong element", { timeout: 300_000 }, async () => {
  const walks = await Promise.all(Array.from({ length: PHONES }, (_, index) => walk(index + 1)));
  const total = (name) => walks.reduce((sum, result) => sum + result[name], 0);
  expect(walks.flatMap(({ wrong }) => wrong)).toEqual([]);
  expect(total("trials")).toBe(1000);
  expect(total("taps")).toBeGreaterThan(200);
});
