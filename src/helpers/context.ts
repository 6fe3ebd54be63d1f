import type { Capture, Phone } from "../phone/phone.ts";

/** What the core lends the helpers for one run. */
export interface RunContext {
  /** The leased phone. Opened on first use, so a script that never touches it costs no round trip. */
  phone(): Promise<Phone>;
  /** Takes another phone's lease for the rest of the run. */
  connect(wanted: { platform?: string; serial?: string }): Promise<Phone>;
  /** Whether adb shell, raw ops, other phones and host paths are refused. */
  readonly phoneOnly: boolean;
  readonly signal: AbortSignal;
  /** The owner's rules as they stand now. */
  rules(phoneId: string): { blockedApps: readonly string[]; allowPasswords: boolean };
  /** Waits while the owner has the phone. True if they have had it since the last call for this phone. */
  holdWhilePaused(phoneId: string): Promise<boolean>;
  /** Checks the image, keeps it for the result and the panel, and returns its path. */
  saveScreenshot(capture: Capture, phoneId: string): Promise<string>;
  /** Adds a line for the agent to the run's result. */
  note(text: string): void;
  /** Outlives the run, for `look(changes=True)`. One per session; the helpers choose the keys. */
  readonly memory: Map<string, string[]>;
}
