import { HarnessError } from "../errors.ts";
import type { Box, Capture } from "../phone/phone.ts";
import { pngSize } from "./pictures.ts";

const WORD_LEVEL = "5";
/** "Sparse text": a screen is scattered labels, not a page. */
const PAGE_MODE = "11";

interface Word {
  text: string;
  confidence: number;
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export async function hasTesseract(): Promise<boolean> {
  const { default: which } = await import("which");
  return (await which("tesseract", { nothrow: true })) !== null;
}

/** A box for each line of text in the capture, in the phone's coordinates. */
export async function recognise(capture: Capture, signal: AbortSignal): Promise<Box[]> {
  const { execa } = await import("execa");
  const run = await execa("tesseract", ["stdin", "stdout", "--psm", PAGE_MODE, "tsv"], {
    input: capture.png,
    // Its threads only get in each other's way on an image this small.
    env: { OMP_THREAD_LIMIT: "1" },
    cancelSignal: signal,
    reject: false,
  });
  if (run.failed) throw new HarnessError(`tesseract could not read the screen: ${run.stderr || run.shortMessage}`);
  return linesOf(run.stdout).map((words) => boxOf(words, capture));
}

export function linesOf(tsv: string): Word[][] {
  const lines = new Map<string, Word[]>();
  for (const row of tsv.split(/\r?\n/)) {
    const [level, , block, paragraph, line, , ...rest] = row.split("\t");
    const text = rest.pop()?.trim();
    if (level !== WORD_LEVEL || !text) continue;
    const [left = 0, top = 0, width = 0, height = 0, percent = 0] = rest.map(Number);
    const word = { text, confidence: percent / 100, left, top, right: left + width, bottom: top + height };
    const key = [block, paragraph, line].join();
    lines.set(key, [...(lines.get(key) ?? []), word]);
  }
  return [...lines.values()];
}

function boxOf(words: Word[], { png, bounds }: Capture): Box {
  const scale = bounds.w / pngSize(png)[0];
  const left = Math.min(...words.map((word) => word.left)) * scale;
  const top = Math.min(...words.map((word) => word.top)) * scale;
  const right = Math.max(...words.map((word) => word.right)) * scale;
  const bottom = Math.max(...words.map((word) => word.bottom)) * scale;
  return {
    text: words.map((word) => word.text).join(" "),
    confidence: round(words.reduce((sum, word) => sum + word.confidence, 0) / words.length, 3),
    source: "pixels",
    x: round(bounds.x + (left + right) / 2, 1),
    y: round(bounds.y + (top + bottom) / 2, 1),
    w: round(right - left, 1),
    h: round(bottom - top, 1),
  };
}

function round(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}
