import { describe } from "vitest";
import which from "which";

/**
 * A suite that needs a real component. Where the component is missing the suite is skipped, and its name says how
 * to get it; in CI it fails.
 */
export function describeWith({ name, present, enable }, title, suite) {
  if (present) return describe(title, suite);
  const missing = `${title}: needs ${name}. Enable it with: ${enable}`;
  if (process.env.CI) throw new Error(missing);
  process.stderr.write(`Skipped: ${missing}\n`);
  return describe.skipIf(!present)(missing, suite);
}

const program = (name, enable) => {
  const path = which.sync(name, { nothrow: true });
  return { name, path, present: path !== null, enable };
};

export const adb = program("adb", "npx phone-harness doctor android --fix");
export const uvx = program("uvx", "pip install uv");
export const tesseract = program("tesseract", "apt install tesseract-ocr (or brew install tesseract)");
