import { writeFile } from "node:fs/promises";
import { HarnessError, messageOf } from "../errors.ts";
import type { Bounds, Point } from "../phone/phone.ts";
import type { ArgumentsOf } from "./arguments.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";

const PNG_HEADER_BYTES = 24;
/** A black screen compresses far better than this, so most captures need no decoding to rule it out. */
const MIN_PIXELS_PER_BYTE = 40;
const PROTECTED =
  "The screenshot is black: the screen seems protected against capture, or is off. " +
  "Read its element tree with look() or screen(), which can still work.";

/** Captures the screen for the run's result, and returns the file with the bounds that it covers. */
export async function saveCapture(phone: GuardedPhone, copyTo: string | null): Promise<[string, Bounds]> {
  // Checking the picture needs sharp, which loads while the phone is busy.
  const [capture] = await Promise.all([phone.send("screen.capture", {}), import("sharp")]);
  // Saving is what reports a damaged picture.
  const [path, black] = await Promise.all([
    phone.context.saveScreenshot(capture, phone.id),
    isBlack(capture.png).catch(() => false),
  ]);
  if (black) phone.context.note(PROTECTED);
  if (copyTo === null) return [path, capture.bounds];
  await writeFile(copyTo, capture.png, { mode: 0o600 }).catch((error) => {
    throw new HarnessError(`The screenshot is at ${path}, but its copy could not be saved: ${messageOf(error)}`);
  });
  return [copyTo, capture.bounds];
}

export async function screenInfo(phone: GuardedPhone): Promise<unknown> {
  const { png, bounds } = await phone.send("screen.capture", {}, { unseen: true });
  const [frontmost] = await phone.send("focus.probe", {});
  return { window: bounds, frontmost: Boolean(frontmost), img_px: pngSize(png) };
}

export async function imagePoint(phone: GuardedPhone, args: ArgumentsOf<"image_point">): Promise<Point> {
  const { bounds, size } = await frameOf(phone, args.image_size);
  return { x: bounds.x + (args.x * bounds.w) / size[0], y: bounds.y + (args.y * bounds.h) / size[1] };
}

export function pngSize(png: Buffer): [number, number] {
  if (png.length < PNG_HEADER_BYTES) throw new HarnessError("The phone's screenshot is not an image. Try again.");
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

async function frameOf(
  phone: GuardedPhone,
  size: [number, number] | null,
): Promise<{ bounds: Bounds; size: [number, number] }> {
  if (size) return { bounds: await phone.send("screen.require", {}), size };
  const { png, bounds } = await phone.send("screen.capture", {}, { unseen: true });
  return { bounds, size: pngSize(png) };
}

async function isBlack(png: Buffer): Promise<boolean> {
  const [width, height] = pngSize(png);
  if (png.length * MIN_PIXELS_PER_BYTE > width * height) return false;
  const { default: sharp } = await import("sharp");
  // The status and navigation bars stay visible over a protected window.
  const bar = Math.floor(height * 0.08);
  const between = { left: 0, top: bar, width, height: height - 2 * bar };
  const pixels = await sharp(png).extract(between).removeAlpha().raw().toBuffer();
  return pixels.equals(Buffer.alloc(pixels.length));
}
