import { HarnessError } from "../../errors.ts";
import { pollUntil } from "../../time.ts";
import { visibleLine } from "../../visible-text.ts";
import type { Link } from "./link.ts";
import { shell } from "./shell.ts";
import { readWindowState, type Size, type WindowState } from "./window-state.ts";

/** The lock screen belongs to this package, as do the status bar and the notification shade. */
export const SYSTEM_UI = "com.android.systemui";

/** Shorter than Android's shortest screen timeout. Inputs check the lock screen again for themselves. */
const AWAKE_TRUST_MS = 5000;
const RENEW_EARLY_MS = 1000;
const SIZE_TRUST_MS = 100;
const WAKING = { limitMs: 3000, everyMs: 50 };

/** Whether the screen is on and unlocked, and how large it is. */
export class Display {
  #state?: { value: WindowState; at: number };
  #size?: { value: Size; at: number };

  constructor(private readonly link: Link) {}

  async read(signal: AbortSignal): Promise<WindowState> {
    const value = await readWindowState(this.link, signal);
    this.#state = { value, at: performance.now() };
    return value;
  }

  /**
   * Wakes a screen that is merely off, and throws for a locked one. `woke` means that earlier reads are void. A caller
   * that is waiting for the phone anyway asks `early`, so that the next input need not.
   */
  async ready(signal: AbortSignal, { fresh = false, early = false } = {}): Promise<WindowState & { woke: boolean }> {
    const trusted = fresh ? undefined : recent(this.#state, AWAKE_TRUST_MS - (early ? RENEW_EARLY_MS : 0));
    let state = trusted?.awake && !trusted.locked ? trusted : await this.read(signal);
    const woke = !state.awake && !state.locked;
    if (woke) state = await this.#turnOn(signal);
    if (state.locked) {
      throw new HarnessError(`${visibleLine(this.link.id)} is locked. Ask its owner to unlock it, then retry.`);
    }
    return { ...state, woke };
  }

  /** Turns the screen on and clears a lock screen that asks for nothing. One with a passcode stays. */
  async wake(signal: AbortSignal): Promise<{ state: string; was: string; woke: boolean }> {
    const before = await this.read(signal);
    let state = before.awake ? before : await this.#turnOn(signal);
    if (state.locked && !state.secure)
      state = await this.#bringAbout("wm dismiss-keyguard", (now) => !now.locked, signal);
    const name = ({ awake, locked }: WindowState) => (awake ? (locked ? "locked" : "ready") : "asleep");
    return { state: name(state), was: name(before), woke: !before.awake };
  }

  /** Free straight after a read of the screen; otherwise asked anew, since the phone may have been turned. */
  async size(signal: AbortSignal): Promise<Size> {
    return recent(this.#size, SIZE_TRUST_MS) ?? (await this.read(signal)).size;
  }

  /** As `size`, for a step whose caller has only just asked for it. */
  async sameSize(signal: AbortSignal): Promise<Size> {
    return recent(this.#size, SIZE_TRUST_MS) ?? recent(this.#state, SIZE_TRUST_MS)?.size ?? this.size(signal);
  }

  sawSize(value: Size): void {
    this.#size = { value, at: performance.now() };
  }

  forget(): void {
    this.#state = undefined;
    this.#size = undefined;
  }

  async #turnOn(signal: AbortSignal): Promise<WindowState> {
    const state = await this.#bringAbout("input keyevent KEYCODE_WAKEUP", (now) => now.awake, signal);
    if (state.awake) return state;
    throw new HarnessError("The phone's screen is off and would not turn on. Ask its owner to wake it, then retry.");
  }

  async #bringAbout(command: string, done: (state: WindowState) => boolean, signal: AbortSignal): Promise<WindowState> {
    await shell(this.link, command, { signal, finish: true });
    return pollUntil(() => this.read(signal), done, WAKING);
  }
}

function recent<Value>(entry: { value: Value; at: number } | undefined, maxAgeMs: number): Value | undefined {
  return entry && performance.now() - entry.at < maxAgeMs ? entry.value : undefined;
}
