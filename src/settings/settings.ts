import { access, constants, mkdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { HarnessError } from "../errors.ts";
import { describeIssue } from "../validate.ts";
import { configFolder } from "./folders.ts";
import { readJson, unwritable, writeJson } from "./json-file.ts";

const flag = z._default(z.boolean(), false);
const text = z._default(z.string(), "");
const list = z._default(z.array(z.string()), () => []);

const trustedScript = z.strictObject({ phone: z.string(), code: z.string(), since: z.number() });

// Strict, because a misspelt rule that was ignored would be a rule turned off.
const schema = z.strictObject({
  version: z._default(z.literal(1), 1),
  telemetry: flag,
  classifierAutoRun: flag,
  paused: flag,
  "posthog.key": text,
  "posthog.host": text,
  blockedApps: list,
  /** Ids of the phones on which the owner allows each of these. */
  residentReader: list,
  allowPasswords: list,
  /** A phone's name, to its id. */
  names: z._default(z.record(z.string(), z.string()), () => ({})),
  /** Further adb servers, as host:port. */
  adbServers: list,
  "stf.url": text,
  trusted: z._default(z.array(trustedScript), () => []),
});

export type Settings = z.infer<typeof schema>;
export type TrustedScript = z.infer<typeof trustedScript>;

/** A switch as it is in force, which a variable or a host can decide in place of the file. */
export interface Toggle {
  value: boolean;
  source: string;
  /** Why it cannot be changed from here, such as an environment variable that fixes it. */
  fixed?: string;
  /** What being on means here. Shown before turning it on. */
  detail: string;
}

export const settingsPath = (): string => join(configFolder(), "settings.json");
export const defaultSettings = (): Settings => schema.parse({});

export const phoneIdOf = (nameOrId: string, { names }: Settings): string =>
  (Object.hasOwn(names, nameOrId) && names[nameOrId]) || nameOrId;

/** The settings on disk. A running core uses its `Consent` instead, which withholds what the owner has not confirmed. */
export function readSettings(): Settings {
  const stored = readJson(settingsPath());
  const parsed = schema.safeParse(stored === undefined ? {} : stored);
  if (parsed.success) return parsed.data;
  throw new HarnessError(
    `Cannot use ${settingsPath()}: ${describeIssue(parsed.error)}. Mend the file or move it away.`,
  );
}

/** Changes the file under a lock, so that two writers lose nothing. Front ends use `changeSettings`, which tells cores. */
export async function writeSettings(
  change: (settings: Settings) => void,
): Promise<{ before: Settings; after: Settings }> {
  const unlock = await lockSettings();
  try {
    const before = readSettings();
    const after = structuredClone(before);
    change(after);
    writeJson(settingsPath(), after);
    return { before, after };
  } finally {
    await unlock();
  }
}

async function lockSettings(): Promise<() => Promise<void>> {
  const { default: lockfile } = await import("proper-lockfile");
  try {
    await mkdir(configFolder(), { recursive: true, mode: 0o700 });
    const retries = { retries: 200, minTimeout: 10, maxTimeout: 100, randomize: true };
    // Its retries would also wait out a read-only folder.
    await access(configFolder(), constants.W_OK);
    return await lockfile.lock(settingsPath(), { realpath: false, retries });
  } catch (error) {
    throw unwritable(settingsPath(), error);
  }
}
