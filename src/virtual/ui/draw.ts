import { AVERAGE_LETTER, LINE, wrap } from "./items.ts";
import type { Ui } from "./ui.ts";
import { heightOf, type Rect, rect, type View, widthOf } from "./view.ts";
import { pageWindow, windowsOf } from "./windows.ts";

const INK = "#16181d";
const FAINT = "#555b66";
const ACCENT = "#2f5fb3";
const SMALLEST_LABELLED = 50;

/** The display as SVG. A protected window makes all of it black, as does sleep. */
export function drawScreen(ui: Ui): string {
  const { width, height } = ui.size;
  const whole = rect(0, 0, width, height);
  const { page } = ui;
  const parts = [box(whole, "#000")];
  if (!ui.asleep && !page.screen.secure) {
    const below = page.screen.dialog && ui.pageBelow(page);
    if (below) parts.push(drawView(pageWindow(ui, below, 0).root, INK), box(whole, "#0008"));
    for (const { root } of windowsOf(ui).reverse()) parts.push(drawView(root, root.color ? "#fff" : INK));
  }
  const size = `width="${width}" height="${height}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans">${parts.join("")}</svg>`;
}

function drawView(view: View, ink: string): string {
  if (!view.visible) return "";
  const children = view.children.map((child) => drawView(child, ink)).join("");
  return paint(view, view.disabled ? "#9aa0aa" : ink) + (view.scroll ? clipped(view.frame, children) : children);
}

function paint(view: View, ink: string): string {
  const { frame, glyph } = view;
  const words = view.text ?? "";
  const middle = (frame.top + frame.bottom) / 2;
  const centre = (frame.left + frame.right) / 2;
  const centred = (label: string, y: number, size: number, color: string): string =>
    text(label, centre, y, size, color, "middle");

  switch (view.look) {
    case "surface":
      return box(frame, view.color ?? "#fff");
    case "bar":
      return box(frame, "#eef0f4");
    case "body":
      return paragraph(words, frame, ink);
    case "summary":
      return text(words, frame.left, middle, 35, FAINT);
    case "title": {
      const size = Math.min(56, (1.8 * widthOf(frame)) / (words.length || 1));
      return glyph ? centred(glyph, middle, 60, ink) : text(words, frame.left, middle, size, ink);
    }
    case "button":
      if (heightOf(frame) < SMALLEST_LABELLED) return box(shrink(frame, 2), "#b9cbee");
      return box(shrink(frame, 6), "#dbe5f8", 24) + centred(glyph ?? words, middle, 44, INK);
    case "field": {
      const outline = box(frame, view.selection ? ACCENT : "#b6bbc4", 16) + box(shrink(frame, 4), "#fff", 12);
      return outline + clipped(frame, paragraph(words, shrink(frame, 32), view.showsHint ? FAINT : INK));
    }
    case "toggle": {
      const thumb = rect(view.checked ? frame.right - 66 : frame.left + 10, frame.top + 10, 56, 56);
      return box(frame, view.checked ? ACCENT : "#b6bbc4", 38) + box(thumb, "#fff", 28);
    }
    case "icon": {
      const tile = box(rect(centre - 75, frame.top + 30, 150, 150), view.color ?? ACCENT, 44);
      return tile + centred(words, frame.top + 225, 35, ink);
    }
    default:
      return glyph ? centred(glyph, middle, 44, FAINT) : "";
  }
}

function paragraph(words: string, frame: Rect, color: string): string {
  const lines = wrap(words, widthOf(frame));
  const size = AVERAGE_LETTER * 1.72;
  return lines.map((line, index) => text(line, frame.left, frame.top + (index + 0.5) * LINE, size, color)).join("");
}

function shrink(area: Rect, by: number): Rect {
  return rect(area.left + by, area.top + by, widthOf(area) - 2 * by, heightOf(area) - 2 * by);
}

function place(area: Rect): string {
  return `x="${area.left}" y="${area.top}" width="${widthOf(area)}" height="${heightOf(area)}"`;
}

function box(area: Rect, color: string, radius = 0): string {
  return `<rect ${place(area)} rx="${radius}" fill="${color}"/>`;
}

function clipped(area: Rect, content: string): string {
  return `<svg ${place(area)} viewBox="${area.left} ${area.top} ${widthOf(area)} ${heightOf(area)}">${content}</svg>`;
}

function text(words: string, x: number, middle: number, size: number, color: string, anchor = "start"): string {
  // XML cannot hold control characters, and our font has no colour emoji.
  const safe = words
    .replace(/[\p{Cc}\p{Cs}\p{Cn}\p{Emoji_Presentation}]/gu, "□")
    .replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const position = `x="${x}" y="${middle + size * 0.35}" text-anchor="${anchor}"`;
  return `<text ${position} font-size="${size}" fill="${color}">${safe}</text>`;
}
