import { readFile } from "node:fs/promises";
import type { Sharp } from "sharp";
import type { Size } from "./layout.ts";
import { hasColour } from "./text.ts";

/** A screenshot as a terminal takes it, `width` by `height` cells. */
export interface Picture extends Size {
  /** What to write at the start of each row, from the top. */
  rows: string[];
  /** Removes a picture that writing text over it would leave in place. */
  erase?: string;
}

const KITTY_IMAGE = 7068;
const KITTY_CHUNK = /.{1,4096}/g;
const PIXELS_PER_ROW = 40;

/** Draws an image file as large as fits the room, in the best way that this terminal has. */
export async function drawPicture(path: string, room: Size, env = process.env): Promise<Picture> {
  const [{ default: sharp }, file] = await Promise.all([import("sharp"), readFile(path)]);
  sharp.cache(false);
  const image = sharp(file);
  const { width, height } = await image.metadata();
  // A cell is about twice as tall as it is wide.
  const scale = Math.min(room.width / width, (room.height * 2) / height);
  const size = { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round((height * scale) / 2)) };
  const protocol = protocolOf(env);
  if (!protocol) return { ...size, rows: await halfBlocks(image, size, env) };
  const png = await image
    .resize({ height: size.height * PIXELS_PER_ROW, withoutEnlargement: true })
    .png()
    .toBuffer();
  return { ...size, ...protocol(png, size) };
}

type Protocol = (png: Buffer, size: Size) => Pick<Picture, "rows" | "erase">;

function protocolOf(env: NodeJS.ProcessEnv): Protocol | undefined {
  // A multiplexer inherits the terminal's variables but does not pass its pictures on.
  if (env.TMUX || env.ZELLIJ || /^(screen|tmux)/.test(env.TERM ?? "")) return undefined;
  if (/kitty|ghostty/.test(env.TERM ?? "")) return kitty;
  return env.LC_TERMINAL === "iTerm2" || /iTerm|WezTerm/.test(env.TERM_PROGRAM ?? "") ? iterm : undefined;
}

// https://sw.kovidgoyal.net/kitty/graphics-protocol/ (q=2 asks for no reply, which would arrive as keys.)
const kitty: Protocol = (png, size) => {
  const chunks = png.toString("base64").match(KITTY_CHUNK) ?? [];
  const first = `a=T,f=100,i=${KITTY_IMAGE},c=${size.width},r=${size.height},C=1,`;
  const sent = chunks.map(
    (chunk, index) => `\x1b_G${index === 0 ? first : ""}q=2,m=${index < chunks.length - 1 ? 1 : 0};${chunk}\x1b\\`,
  );
  return { rows: over(size, sent.join("")), erase: `\x1b_Ga=d,d=I,i=${KITTY_IMAGE},q=2\x1b\\` };
};

// https://iterm2.com/documentation-images.html
const iterm: Protocol = (png, size) => {
  const options = `inline=1;size=${png.length};width=${size.width};height=${size.height}`;
  return { rows: over(size, `\x1b]1337;File=${options}:${png.toString("base64")}\x07`) };
};

/** Blanks the picture's cells, then sends the image from their top left corner. */
function over({ width, height }: Size, image: string): string[] {
  const blank = `\x1b[${width}X`;
  const backUp = height > 1 ? `\x1b[${height - 1}A` : "";
  return [...Array<string>(height - 1).fill(blank), blank + backUp + image];
}

async function halfBlocks(image: Sharp, { width, height }: Size, env: NodeJS.ProcessEnv): Promise<string[]> {
  const pixels = await image
    .resize(width, height * 2, { fit: "fill" })
    .flatten()
    .toColourspace("srgb")
    .raw()
    .toBuffer();
  const pixel = (x: number, y: number): number[] => [...pixels.subarray((y * width + x) * 3, (y * width + x + 1) * 3)];
  const colour = /truecolor|24bit/.test(env.COLORTERM ?? "") ? trueColour : paletteColour;
  const cell = (upper: number[], lower: number[]): string =>
    hasColour()
      ? `\x1b[38;${colour(upper)};48;${colour(lower)}m▀`
      : " ░▒▓█".charAt(Math.round((mean([...upper, ...lower]) / 255) * 4));
  return Array.from({ length: height }, (_, row) => {
    const cells = Array.from({ length: width }, (_, x) => cell(pixel(x, row * 2), pixel(x, row * 2 + 1)));
    return `${cells.join("")}\x1b[0m`;
  });
}

const trueColour = (rgb: number[]): string => `2;${rgb.join(";")}`;

/** The nearest of xterm's 24 greys, or else of its cube, whose six levels are 0, 95, 135, 175, 215 and 255. */
function paletteColour(rgb: number[]): string {
  const grey = Math.round((mean(rgb) - 8) / 10);
  if (Math.max(...rgb) - Math.min(...rgb) < 24 && grey >= 0 && grey < 24) return `5;${232 + grey}`;
  const levels = rgb.map((value) => (value < 48 ? 0 : Math.max(1, Math.round((value - 55) / 40))));
  return `5;${16 + levels.reduce((index, level) => index * 6 + level)}`;
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;
