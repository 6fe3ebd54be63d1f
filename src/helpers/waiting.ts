import type { Box } from "../phone/phone.ts";
import type { ArgumentsOf } from "./arguments.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { findText } from "./reading.ts";

interface Pace {
  timeout: number;
  interval: number;
}

export async function waitStable(phone: GuardedPhone, args: ArgumentsOf<"wait_stable">): Promise<boolean> {
  if (phone.offers("screen.settle")) return (await phone.send("screen.settle", { timeout: args.timeout })) !== null;
  let last: Buffer | undefined;
  let alike = 0;
  const stable = await poll(phone, args, async () => {
    const { png } = await phone.send("screen.capture", {}, { unseen: true });
    alike = last?.equals(png) ? alike + 1 : 1;
    last = png;
    return alike >= args.settle;
  });
  return stable ?? false;
}

export function waitForText(phone: GuardedPhone, args: ArgumentsOf<"wait_for_text">): Promise<Box | null> {
  return poll(phone, args, async () => (await findText(phone, args))[0]);
}

export async function waitForApp(phone: GuardedPhone, args: ArgumentsOf<"wait_for_app">): Promise<boolean> {
  const isName = !args.app_id.includes(".") && phone.offers("apps.resolve");
  const id = isName ? await phone.send("apps.resolve", { name: args.app_id }) : args.app_id;
  return (await poll(phone, args, async () => (await phone.send("apps.current", {})) === id)) ?? false;
}

/** The first truthy result of `look`, which runs at least once. The time that a look takes counts as interval. */
export async function poll<Found>(
  phone: GuardedPhone,
  { timeout, interval }: Pace,
  look: () => Promise<Found | false | undefined>,
): Promise<Found | null> {
  const deadline = now() + timeout;
  for (;;) {
    const started = now();
    const found = await look();
    if (found) return found;
    if (now() >= deadline) return null;
    await phone.sleep(Math.max(0, Math.min(started + interval, deadline) - now()));
  }
}

/** In seconds, as every duration that a script gives. */
export function now(): number {
  return performance.now() / 1000;
}
