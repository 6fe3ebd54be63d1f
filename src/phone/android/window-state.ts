import { HarnessError } from "../../errors.ts";
import type { Link } from "./link.ts";
import { excerpt, shell } from "./shell.ts";

export interface Size {
  w: number;
  h: number;
}

/** What one round trip to the window manager tells. */
export interface WindowState {
  sdk: number;
  awake: boolean;
  locked: boolean;
  /** Whether the lock screen needs a passcode, rather than a swipe. */
  secure: boolean;
  /** Whether `UNLOCKED` can succeed on this phone. */
  guardable: boolean;
  /** As the screen is turned now. */
  size: Size;
  /** At rotation 0. */
  naturalSize: Size;
  app: string | undefined;
}

/** A shell test that passes only while the lock screen is down. */
export const UNLOCKED = "dumpsys window policy | grep -q ' showing=false'";

const POLICY_HEADING = "WINDOW MANAGER POLICY STATE";
const WANTED_LINES = `${POLICY_HEADING}| showing=| secure=|isKeyguardShowing=|mShowingLockscreen=|mAwake=|interactiveState=|Display: mDisplayId=| cur=|mFocusedApp=`;

export async function readWindowState(link: Link, signal: AbortSignal): Promise<WindowState> {
  const command = `getprop ro.build.version.sdk; dumpsys window | grep -E '${WANTED_LINES}'`;
  const { output } = await shell(link, command, { signal });
  const { size, naturalSize, ...state } = parseWindowState(output);
  if (size && naturalSize) return { ...state, size, naturalSize };

  // `wm size` does not follow rotation, so it is the second choice.
  const fallback = (await shell(link, "wm size", { signal })).output;
  const unturned = parseWmSize(fallback);
  if (unturned) return { ...state, size: unturned, naturalSize: unturned };
  throw new HarnessError(`The phone reports no screen (${excerpt(fallback)}). If it is starting up, wait and retry.`);
}

export function parseWindowState(output: string): Omit<WindowState, "size" | "naturalSize"> & Partial<WindowState> {
  // Above the policy heading is the state as it was when an app last hung, with the same fields.
  const live = output.slice(Math.max(0, output.lastIndexOf(POLICY_HEADING)));
  const mainDisplay = live.slice(Math.max(0, live.search(/Display: mDisplayId=0\b/)));
  return {
    sdk: Number.parseInt(output, 10) || 0,
    awake: !/mAwake=false|interactiveState=\w*SLEEP/.test(live),
    locked: /( showing|isKeyguardShowing|mShowingLockscreen)=true/.test(live),
    secure: !live.includes(" secure=false"),
    guardable: / showing=(true|false)/.test(live),
    size: sizeAfter(" cur=", mainDisplay),
    naturalSize: sizeAfter(" init=", mainDisplay),
    app: activityPackage(/mFocusedApp=.*/.exec(mainDisplay)?.[0] ?? ""),
  };
}

export function parseWmSize(output: string): Size | undefined {
  return sizeAfter("Override size: ", output) ?? sizeAfter("Physical size: ", output);
}

/** The package of the first `ActivityRecord{hash u0 package/class ...}` in a dump. */
export function activityPackage(dump: string): string | undefined {
  return /ActivityRecord\{\w+ u\d+ ([\w.]+)\//.exec(dump)?.[1];
}

/** The size of the screen at a rotation, in quarter turns. */
export function sizeAt({ size, naturalSize }: WindowState, rotation: number): Size {
  const landscape = naturalSize.w > naturalSize.h !== (rotation % 2 === 1);
  return landscape === size.w > size.h ? size : { w: size.h, h: size.w };
}

function sizeAfter(label: string, text: string): Size | undefined {
  const match = new RegExp(`${label}(\\d+)x(\\d+)`).exec(text);
  return match ? { w: Number(match[1]), h: Number(match[2]) } : undefined;
}
