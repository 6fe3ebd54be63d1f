import { setTimeout } from "node:timers/promises";

/** Milliseconds: exactly so many, or drawn from `[least, most]` by the phone's seeded generator. */
export type Duration = number | readonly [number, number];

const PHONE = {
  /** Opening any adb service. */
  roundTrip: 5,
  /** Sending one megabyte to the computer. */
  perMegabyte: 30,
  /** Starting `sh`, once for each shell or exec service. */
  shell: 35,
  /** A call into the system that has no figure of its own: `wm`, `settings`, `am`, most of `pm`. */
  command: 30,
  dumpsys: 17,
  packageList: 236,
  input: 110,
  dumpStart: 1160,
  dumpQuiet: 1000,
  dumpGiveUp: 10_000,
  dumpPerNode: 0,
  screencapPng: 520,
  screencapRaw: 170,
  install: 1500,
  readerStart: 860,
  readerPerNode: 2,
  /** A tap, a key, `focus` or `viewport`. */
  readerCall: 5,
  /** After an input, the old screen stays readable for this long. */
  hold: 100,
  /** The same when an app starts. */
  launch: 400,
  /** Then the new screen's bounds move for this long. */
  slide: 250,
  /** One batch of rows under `lazyLoading`. */
  load: 400,
  /** How much of a swipe's or a fling's own duration really passes, from 0 to 1. */
  motion: 1,
};

export type Timing = Record<keyof typeof PHONE, Duration>;
export type Profile = "instant" | "phone";

/** `true` lasts; a number is how many more times the fault strikes. */
type Times = boolean | number;

export interface Faults {
  /** A timer ticks on every screen, so accessibility events never stop. */
  neverIdle?: boolean;
  /** The long list arrives in batches, each after `timing.load`. */
  lazyLoading?: boolean;
  /** No window is active: a dump reports a null root node, and the reader fails its read. */
  nullRoot?: Times;
  /** A dump gives up waiting for an idle state. */
  dumpNotIdle?: Times;
  /** Another tool holds UiAutomation: a dump is killed, and the reader cannot start. */
  automationTaken?: Times;
  /** A dump has no `hint`, as on most versions of Android, so an empty field's placeholder passes for its text. */
  noHints?: boolean;
  /** The display is 1440x3120, overridden to 1080x2340. */
  sizeOverride?: boolean;
  /** `screencap` warns about several displays before the image. */
  screencapWarning?: boolean;
  /** A screenshot is cut off half way. */
  damagedScreenshot?: Times;
  /** `shell` services turn LF into CR LF; `exec` stays clean. */
  crlfShell?: boolean;
  /** Listing packages without `--user 0` throws a SecurityException about user 150. */
  secondUser?: boolean;
  /** No part of `dumpsys window` has mCurrentFocus or mFocusedApp. */
  noFocusLines?: boolean;
  /** A start is reported as usual, but the app never reaches the front. */
  launchIgnored?: Times;
  /** `input` has no `motionevent` and no `keycombination`. */
  oldInput?: boolean;
  /** The connection drops once an input has taken effect, before its reply. */
  dropAfterInput?: Times;
  installRefused?: Times;
  /** An install waits for a prompt on the phone that nobody answers. */
  installHangs?: Times;
  readerPortTaken?: Times;
  /** The reader turns an input down with `injected=false`. */
  readerRefusesInput?: Times;
  /** Fields take keys only: the reader's fill taps one, and then fails. */
  setTextRefused?: boolean;
  readerCrashOnRead?: Times;
  readerCrashBeforeInput?: Times;
  readerCrashAfterInput?: Times;
  /** The reader has none of its optional verbs. */
  readerMissingVerbs?: boolean;
  /** The reader sees web views empty until it is restarted. */
  readerMissesWebContent?: boolean;
  /** Milliseconds for which a stuck animation delays each of the reader's taps and keys. */
  stuckAnimationMs?: number;
  /** New connections wait for the owner to allow debugging. */
  unauthorized?: boolean;
  /** New connections get no answer, which adb lists as `offline`. */
  offline?: boolean;
}

export interface ConditionOptions {
  profile?: Profile;
  timing?: Partial<Timing>;
  faults?: Faults;
  seed?: number;
}

/** How slow and how broken the phone is. Both can be changed while it runs. */
export class Conditions {
  readonly timing: Timing;
  readonly faults: Faults;
  private state: number;

  constructor({ profile = "instant", timing, faults, seed = 1 }: ConditionOptions) {
    const zeros = Object.fromEntries(Object.keys(PHONE).map((name) => [name, 0]));
    this.timing = { ...PHONE, ...(profile === "instant" && zeros), ...timing };
    this.faults = { ...faults };
    this.state = Math.imul(seed, 0x9e3779b1);
  }

  duration(name: keyof Timing): number {
    const duration = this.timing[name];
    if (typeof duration === "number") return duration;
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return duration[0] + (this.state / 2 ** 32) * (duration[1] - duration[0]);
  }

  spend(name: keyof Timing, times = 1): Promise<void> {
    return pause(this.duration(name) * times);
  }

  /** Whether a fault strikes now, which uses up one of a counted fault's turns. */
  strikes(name: keyof Faults): boolean {
    const fault = this.faults[name];
    if (typeof fault === "number" && fault > 0) Object.assign(this.faults, { [name]: fault - 1 });
    return Boolean(fault);
  }
}

/** Never keeps the process alive: the phone's listening socket does, until it is closed. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  if (ms >= 0.5) await setTimeout(ms, undefined, { ref: false, signal });
}
