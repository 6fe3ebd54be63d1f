import { statSync } from "node:fs";
import { digestOf } from "../short-id.ts";
import { readSettings, type Settings, settingsPath, type TrustedScript } from "./settings.ts";

/** One way in which stored settings allow more than those in force. */
export interface Relaxation {
  digest: string;
  text: string;
  undo(settings: Settings): void;
}

/**
 * The settings in force in a running core. A script can write the file, so a stricter rule counts at once and a
 * looser one only after the owner confirms it.
 */
export class Consent {
  /** How many pauses have ended. */
  resumes = 0;
  #stamp: string;
  #stored: Settings;
  #inForce: Settings;

  /** A host that keeps auto-run in a file of its own is held to the same rule. */
  constructor(private readonly hostAutoRun?: () => boolean) {
    this.#stamp = this.#currentStamp();
    this.#stored = this.#read();
    this.#inForce = this.#stored;
  }

  /** Throws while the file is corrupt: no rule may lapse because it cannot be read. */
  settings(): Settings {
    if (this.#currentStamp() !== this.#stamp) this.confirm([]);
    return this.#inForce;
  }

  /** The settings last seen whole, for showing state while the file is corrupt. */
  get lastGood(): Settings {
    return this.#inForce;
  }

  unconfirmed(): Relaxation[] {
    return relaxations(this.#inForce, this.#stored);
  }

  confirm(digests: readonly string[]): void {
    const stamp = this.#currentStamp();
    this.#stored = this.#read();
    this.#stamp = stamp;
    const next = structuredClone(this.#stored);
    for (const { digest, undo } of this.unconfirmed()) if (!digests.includes(digest)) undo(next);
    if (this.#inForce.paused && !next.paused) this.resumes++;
    this.#inForce = next;
  }

  #read(): Settings {
    const stored = readSettings();
    return { ...stored, classifierAutoRun: this.hostAutoRun?.() ?? stored.classifierAutoRun };
  }

  #currentStamp(): string {
    const stats = statSync(settingsPath(), { bigint: true, throwIfNoEntry: false });
    return `${stats?.ino}:${stats?.ctimeNs}:${stats?.size}:${this.hostAutoRun?.()}`;
  }
}

const turningOn = (key: string): string => `Turn ${key} on`;
export const AUTO_RUN_DIGEST = digestOf(turningOn("classifierAutoRun"));

/** A file ends in a line break that an agent's copy of it may lack. Any other difference counts. */
export const sameScript = (a: Omit<TrustedScript, "since">, b: Omit<TrustedScript, "since">): boolean =>
  a.phone === b.phone && withoutFinalBreak(a.code) === withoutFinalBreak(b.code);

const withoutFinalBreak = (code: string): string => (code.endsWith("\n") ? code.slice(0, -1) : code);

export function relaxations(before: Settings, after: Settings): Relaxation[] {
  const found: Relaxation[] = [];
  const add = (text: string, undo: Relaxation["undo"]): number => found.push({ digest: digestOf(text), text, undo });
  const restore = (key: keyof Settings) => (settings: Settings) => Object.assign(settings, { [key]: before[key] });

  for (const key of ["telemetry", "classifierAutoRun"] as const) {
    if (after[key] && !before[key]) add(turningOn(key), restore(key));
  }
  if (before.paused && !after.paused) add("Resume after the pause", restore("paused"));
  for (const key of ["posthog.key", "posthog.host", "stf.url"] as const) {
    if (after[key] && after[key] !== before[key]) add(`Set ${key} to ${after[key]}`, restore(key));
  }
  for (const key of ["residentReader", "allowPasswords", "adbServers"] as const) {
    for (const added of after[key].filter((item) => !before[key].includes(item))) {
      add(`Add ${added} to ${key}`, (settings) => {
        settings[key] = settings[key].filter((item) => item !== added);
      });
    }
  }
  for (const app of before.blockedApps.filter((blocked) => !after.blockedApps.includes(blocked))) {
    add(`Unblock the app ${app}`, (settings) => settings.blockedApps.push(app));
  }
  for (const added of after.trusted.filter((script) => !before.trusted.some((old) => sameScript(old, script)))) {
    add(`# Trust this script on ${JSON.stringify(added.phone)}:\n${added.code}`, (settings) => {
      settings.trusted = settings.trusted.filter((script) => !sameScript(script, added));
    });
  }
  return found;
}
