import { readdirSync, readFileSync } from "node:fs";

const SAMPLE_MS = 25;

/** The most resident memory that a process and its descendants hold at once while `work` runs. 0 without /proc. */
export async function peakMegabytes(pid: () => number | undefined, work: () => Promise<void>): Promise<number> {
  let peak = 0;
  const sample = () => {
    peak = Math.max(peak, kilobytesUnder(String(pid())));
  };
  const sampler = setInterval(sample, SAMPLE_MS);
  await work().finally(() => clearInterval(sampler));
  sample();
  return peak / 1024;
}

/** Walks this one tree, since listing every process so often would slow down what is being timed. */
function kilobytesUnder(pid: string): number {
  try {
    const own = Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [])
      .reduce((sum, child) => sum + kilobytesUnder(child), own);
  } catch {
    // It has just ended.
    return 0;
  }
}
