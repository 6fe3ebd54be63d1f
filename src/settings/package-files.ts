import { join } from "node:path";
import * as z from "zod/mini";
import { HarnessError } from "../errors.ts";
import { describeIssue } from "../validate.ts";
import { configFolder, stateFolder } from "./folders.ts";
import { readJson } from "./json-file.ts";

// The Python package's own files. We read them and never write them.

const config = z.object({
  platform: z.nullish(z.string()),
  telemetry: z.optional(z.unknown()),
  android: z.nullish(z.object({ adb: z.nullish(z.string()) })),
});

const devices = z.object({
  android: z.nullish(
    z.object({
      primary: z.nullish(z.string()),
      phones: z.nullish(z.record(z.string(), z.object({ serial: z.nullish(z.string()) }))),
    }),
  ),
});

export const packageConfigPath = (): string => join(configFolder(), "config.json");
export const packageConfig = (): z.infer<typeof config> | undefined => readChecked(packageConfigPath(), config);

export const adbProgram = (): string =>
  process.env.PHONE_HARNESS_ADB || process.env.PHONE_HARNESS_ANDROID_ADB || packageConfig()?.android?.adb || "adb";

export function defaultPlatform(): "ios" | "android" {
  const forced = process.env.PHONE_HARNESS_PLATFORM;
  const platform = forced || packageConfig()?.platform || (process.platform === "darwin" ? "ios" : "android");
  if (/^android$/i.test(platform)) return "android";
  if (/^(ios|iphone|ipad)$/i.test(platform)) return "ios";
  const where = forced ? "PHONE_HARNESS_PLATFORM" : `"platform" in ${packageConfigPath()}`;
  throw new HarnessError(`${where} is ${JSON.stringify(platform)}. Set it to ios or android.`);
}

/** The hardware serial (`ro.serialno`) of the Android that the owner made primary. */
export function primaryAndroid(): string | undefined {
  const android = readChecked(join(stateFolder(), "devices.json"), devices)?.android;
  if (!android?.primary) return undefined;
  // A primary with no serial must still keep other phones from being chosen.
  return android.phones?.[android.primary]?.serial || android.primary;
}

/** A JSON file's content, or undefined when there is no file. */
export function readChecked<Content>(path: string, schema: z.ZodMiniType<Content>): Content | undefined {
  let stored: unknown;
  try {
    stored = readJson(path);
  } catch {
    // A JSON error quotes the text around the fault, which may be a credential.
    throw new HarnessError(`Cannot read ${path} as JSON. Mend the file or its permissions, or move it away.`);
  }
  if (stored === undefined) return undefined;
  const parsed = schema.safeParse(stored);
  if (parsed.success) return parsed.data;
  throw new HarnessError(`Cannot use ${path}: ${describeIssue(parsed.error)}. Mend the file or move it away.`);
}
