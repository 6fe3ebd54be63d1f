import { packagePath } from "../../package-path.ts";
import { remember } from "../../remember.ts";
import { drawScreen } from "./draw.ts";
import type { Ui } from "./ui.ts";

/** Shipped, because screenshots must be legible on a machine that has no fonts. */
const FONT = packagePath("dist/fonts/DejaVuSans.ttf");
const CACHED_SCREENS = 32;
const RGBA_8888 = 1;
const SRGB = 1;

/** By their SVG, and shared by all phones in the process. */
const pictures = new Map<string, Promise<Buffer>>();
let loading: ReturnType<typeof loadSharp> | undefined;

/** The display as it is now. The time that drawing takes here counts towards the time that a phone would take. */
export async function screenshot(ui: Ui, format: "png" | "raw"): Promise<Buffer> {
  const png = render(drawScreen(ui));
  const [image] = await Promise.all([
    format === "png" ? png : png.then(toRaw),
    ui.conditions.spend(format === "png" ? "screencapPng" : "screencapRaw"),
  ]);
  return ui.conditions.strikes("damagedScreenshot") ? image.subarray(0, image.length >> 1) : image;
}

function render(svg: string): Promise<Buffer> {
  const picture = pictures.get(svg) ?? imaging().then((sharp) => sharp(Buffer.from(svg)).png().toBuffer());
  return remember(pictures, svg, picture, CACHED_SCREENS);
}

/** screencap's own format: width, height, pixel format and colour space, then the pixels. */
async function toRaw(png: Buffer): Promise<Buffer> {
  const { data, info } = await (await imaging())(png).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return Buffer.concat([Buffer.from(Uint32Array.of(info.width, info.height, RGBA_8888, SRGB).buffer), data]);
}

function imaging(): ReturnType<typeof loadSharp> {
  loading ??= loadSharp();
  return loading;
}

async function loadSharp(): Promise<typeof import("sharp").default> {
  const { default: sharp } = await import("sharp");
  // Drawing once with `fontfile` adds our font to those that SVG text can use, and takes none away.
  await sharp({ text: { text: "a", font: "DejaVu Sans", fontfile: FONT } })
    .raw()
    .toBuffer();
  return sharp;
}
