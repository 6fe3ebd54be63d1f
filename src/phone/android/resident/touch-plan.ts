import type { Point } from "../../phone.ts";
import type { ReaderRequest } from "./session.ts";

const FRAME_MS = 16;

/** One finger that moves in a line, with a sample a frame since the reader interpolates none. A rest is a silence. */
export function touchPlan(from: Point, to: Point, moveMs: number, holdMs = 0): ReaderRequest {
  const durationMs = moveMs + holdMs;
  const samples = Array.from({ length: Math.ceil(moveMs / FRAME_MS) + 1 }, (_, frame) => {
    const offsetMs = Math.min(frame * FRAME_MS, moveMs);
    const share = offsetMs / moveMs;
    const along = (start: number, end: number) => Math.round(start + (end - start) * (holdMs ? eased(share) : share));
    return { offsetMs, x: along(from.x, to.x), y: along(from.y, to.y) };
  });
  if (holdMs) samples.push({ offsetMs: durationMs, ...to });
  const payload = {
    protocol: "android-touch-plan-v1",
    kind: "swipe",
    durationMs,
    pointers: [{ pointerId: 0, samples }],
  };
  return { verb: "gesture", payload, seconds: durationMs / 1000 };
}

/**
 * Slow at both ends. A list spends the first move on taking the touch over from its row, and Android may carry the last
 * one on by half as much again.
 */
const eased = (share: number): number => share ** 3 * (10 - 15 * share + 6 * share ** 2);
