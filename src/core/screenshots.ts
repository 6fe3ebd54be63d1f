import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Screenshot } from "../contracts/request.ts";
import { SCREENSHOT_FOLDER_PREFIX } from "../control/history.ts";
import { HarnessError } from "../errors.ts";
import type { Capture } from "../phone/phone.ts";
import { unwritable } from "../settings/json-file.ts";

export const MAX_SCREENSHOTS = 50;
/** OpenClaw shrinks anything larger, which would make the scale that we state wrong. */
const MODEL_IMAGE_SIDE = 1200;

/** One run's screenshots, in a private folder under the system's temporary one. */
export class ScreenshotFolder {
  #folder?: string;
  #count = 0;

  async save({ png, bounds }: Capture, phone: string): Promise<Screenshot> {
    const { default: sharp } = await import("sharp");
    // Shrinking makes sharp decode every row; metadata alone would pass a damaged file.
    await sharp(png)
      .resize(1, 1)
      .raw()
      .toBuffer()
      .catch(() => {
        throw new HarnessError("The phone's screenshot is not a real image, so it was not saved. Try again.");
      });
    try {
      this.#folder ??= mkdtempSync(join(tmpdir(), SCREENSHOT_FOLDER_PREFIX));
      const path = join(this.#folder, `${this.#count + 1}.png`);
      writeFileSync(path, png, { mode: 0o600 });
      this.#count++;
      return { path, phone, takenAt: Date.now(), bounds };
    } catch (error) {
      // History finds a folder by its first screenshot, so it would never clear this one.
      if (this.#folder && this.#count === 0) {
        rmSync(this.#folder, { recursive: true, force: true });
        this.#folder = undefined;
      }
      throw unwritable(`a screenshot in ${tmpdir()}`, error);
    }
  }
}

/** The image at a size that models accept, and how its pixels map to the phone. Rejects a file that is no image. */
export async function imageForModel({ path, bounds }: Screenshot): Promise<{ png: Buffer; scale: string }> {
  const { default: sharp } = await import("sharp");
  const { data, info } = await sharp(path)
    .resize(MODEL_IMAGE_SIDE, MODEL_IMAGE_SIDE, { fit: "inside", withoutEnlargement: true })
    .png()
    .toBuffer({ resolveWithObject: true });
  const factor = Number((bounds.h / info.height).toFixed(4));
  const offset = bounds.x || bounds.y ? ` and add (${bounds.x}, ${bounds.y})` : "";
  const scale =
    `shown at ${info.width}x${info.height}; the screen is ${bounds.w}x${bounds.h}. ` +
    `Scale: to tap a point of the image, multiply it by ${factor}${offset}.`;
  return { png: data, scale };
}
