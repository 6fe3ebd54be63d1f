import { readdirSync, readFileSync } from "node:fs";

const SAMPLE_MS = 25;
/** PSS counts a shared page once in all, but is too slow to read beside a timing. */
const FILES = { Rss: "status", Pss: "smaps_rollup" };
type Measure = keyof typeof FILES;

/** The most resident memory that a process and its descendants hold at once while `work` runs. 0 without /proc. */
export async function peakMegabytes(
  pid: () => number | undefined,
  work: () => Promise<void>,
  measure: Measure = "Rss",
): Promise<number> {
  let peak = 0;
  const sample = () => {
    peak = Math.max(peak, kilobytesUnder(String(pid()), measure));
  };
  const sampler = setInterval(sample, SAMPLE_MS);
  await work().finally(() => clearInterval(sampler));
  sample();
  return peak / 1024;
}

/** Walks this one tree, since listing every process so often would slow down what is being timed. */
function kilobytesUnder(pid: string, measure: Measure): number {
  try {
    const own = Number(
      /^(?:VmRSS|Pss):\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/${FILES[measure]}`, "utf8"))?.[1] ?? 0,
    );
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [])
      .reduce((sum, child) => sum + kilobytesUnder(child, measure), own);
  } catch {
    // It has just ended.
    return 0;
  }
}
