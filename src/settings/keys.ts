import { HarnessError } from "../errors.ts";
import { isNo, isYes } from "../words.ts";
import { defaultSettings, phoneIdOf, type Settings } from "./settings.ts";

// The settings as `config` names them, and the text that each takes.

const NAME_PREFIX = "names.";
const TAKEN_NAMES = ["virtual", "iphone", "none"];

const PARSERS = {
  telemetry: flag,
  classifierAutoRun: flag,
  "posthog.key": (text) => text.trim(),
  "posthog.host": url,
  blockedApps: list,
  residentReader: phoneIds,
  allowPasswords: phoneIds,
  adbServers: (text) => list(text).map(hostAndPort),
  "stf.url": url,
} satisfies { [Key in keyof Settings]?: (text: string, settings: Settings) => Settings[Key] };

type PlainKey = keyof typeof PARSERS;

export function allSettings(settings: Settings): Record<string, unknown> {
  const names = Object.entries(settings.names).map(([name, id]) => [NAME_PREFIX + name, id]);
  return Object.fromEntries([...Object.keys(PARSERS).map((key) => [key, settings[key as PlainKey]]), ...names]);
}

/** Sets a key from its text or, given none, back to its default. */
export function assign(settings: Settings, key: string, text: string | undefined): void {
  if (key.startsWith(NAME_PREFIX)) {
    assignName(settings, key.slice(NAME_PREFIX.length), text);
  } else {
    const plain = plainKey(key);
    Object.assign(settings, {
      [plain]: text === undefined ? defaultSettings()[plain] : PARSERS[plain](text, settings),
    });
  }
}

export function plainKey(key: string): PlainKey {
  if (Object.hasOwn(PARSERS, key)) return key as PlainKey;
  throw new HarnessError(`There is no setting "${key}". The keys: ${Object.keys(PARSERS).join(", ")}, names.NAME.`);
}

function assignName(settings: Settings, name: string, id: string | undefined): void {
  if (!/^\p{L}[\p{L}\p{N}_-]{0,31}$/u.test(name) || TAKEN_NAMES.includes(name)) {
    throw new HarnessError(
      `A phone's name starts with a letter and has up to 32 letters, digits, - and _. Taken: ${TAKEN_NAMES.join(", ")}.`,
    );
  }
  const others = Object.entries(settings.names).filter(([other, otherId]) => other !== name && otherId !== id);
  settings.names = Object.fromEntries(id ? [...others, [name, id]] : others);
}

export function flag(text: string): boolean {
  if (isYes(text)) return true;
  if (isNo(text)) return false;
  throw new HarnessError(`"${text}" is neither true nor false.`);
}

function list(text: string): string[] {
  return [...new Set(text.split(/[,\n]/).map((item) => item.trim()))].filter(Boolean);
}

function phoneIds(text: string, settings: Settings): string[] {
  if (isYes(text) || isNo(text)) {
    throw new HarnessError("This is set for each phone: give their ids or names, which `phone-harness phones` lists.");
  }
  return list(text).map((phone) => phoneIdOf(phone, settings));
}

function url(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new HarnessError(`"${text}" is not a web address. Give one that starts with https://.`);
}

function hostAndPort(text: string): string {
  if (/^[^\s/@]+:\d+$/.test(text) && URL.canParse(`tcp://${text}`)) return text;
  throw new HarnessError(`"${text}" is not an adb server's address. Give it as host:port, such as rack1:5037.`);
}
