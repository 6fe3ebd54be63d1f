import { join } from "node:path";
import * as z from "zod/mini";
import { HarnessError } from "../errors.ts";
import { platformOf } from "../words.ts";
import { configFolder, stateFolder } from "./folders.ts";
import { readChecked } from "./json-file.ts";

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
  const known = platformOf(platform);
  if (known) return known;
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
