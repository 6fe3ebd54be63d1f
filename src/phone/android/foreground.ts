import { pollUntil } from "../../time.ts";
import type { Call } from "./call.ts";
import { APP_WINDOW } from "./hierarchy.ts";
import { shell } from "./shell.ts";
import { activityPackage } from "./window-state.ts";

const ARRIVING = { limitMs: 4000, everyMs: 30 };

export async function foregroundApp({ display, link, reader, signal }: Call): Promise<string | null> {
  const focus = reader.running ? (await reader.read("focus"))?.headers : undefined;
  if (focus?.windowType === APP_WINDOW && focus.focusedPackage) return focus.focusedPackage;
  const { app } = await display.read(signal);
  if (app) return app;
  const { output } = await shell(link, "dumpsys activity activities | grep ResumedActivity", { signal });
  return activityPackage(/topResumedActivity=.*/.exec(output)?.[0] ?? output) ?? null;
}

/** The app in front, and any that share the screen with it. */
export async function visibleApps(call: Call): Promise<string[]> {
  const command = "dumpsys window windows | grep -E 'Window #|package=|isReadyForDisplay'";
  const [front, { output }] = await Promise.all([
    foregroundApp(call),
    shell(call.link, command, { signal: call.signal }),
  ]);
  return [...new Set([...(front ? [front] : []), ...parseVisiblePackages(output)])];
}

export function parseVisiblePackages(dump: string): string[] {
  return dump
    .split("Window #")
    .filter((window) => /isReadyForDisplay\(\)=(\w+)/.exec(window)?.[1] === "true")
    .flatMap((window) => / package=([\w.]+)/.exec(window)?.[1] ?? []);
}

/** The app in front once `arrived` accepts it, or whichever is there when the wait ends. */
export function awaitForeground(call: Call, arrived: (app: string) => boolean): Promise<string | null> {
  return pollUntil(
    () => foregroundApp(call),
    (app) => app && arrived(app),
    { ...ARRIVING, signal: call.signal },
  );
}
