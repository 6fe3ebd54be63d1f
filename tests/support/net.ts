import { randomInt } from "node:crypto";
import getPort, { portNumbers } from "get-port";

/**
 * Below the range that the OS hands out for port 0. Otherwise a virtual phone may be given the port before the adb server
 * that it was meant for has started, and adb then waits on that phone for ever.
 */
export function freePort(): Promise<number> {
  return getPort({ host: "127.0.0.1", port: portNumbers(randomInt(10_000, 31_000), 32_000) });
}
