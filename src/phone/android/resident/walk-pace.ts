import type { Reply } from "./session.ts";

/** So many reads are unlikely all to have been held up by a busy app. */
const ENOUGH_READS = 5;

/** How long the phone's walk over a tree takes when nothing holds it up, judged by the quickest walk so far. */
export class WalkPace {
  #msPerNode = Number.POSITIVE_INFINITY;
  #reads = 0;

  leastMs({ elapsedMs, nodeCount }: Reply["headers"]): number {
    const pace = Number(elapsedMs) / Number(nodeCount);
    if (!Number.isFinite(pace)) return 0;
    this.#msPerNode = Math.min(this.#msPerNode, pace);
    return ++this.#reads < ENOUGH_READS ? 0 : this.#msPerNode * Number(nodeCount);
  }
}
