import { homedir } from "node:os";
import { join, resolve } from "node:path";

// These are the Phone Harness package's folders on every OS, so that a Gateway, a terminal and the package agree.
function folder(kind: string, xdgVariable: string, underHome: string): string {
  const home = process.env.PHONE_HARNESS_HOME;
  return home ? resolve(home, kind) : join(process.env[xdgVariable] || join(homedir(), underHome), "phone-harness");
}

export const configFolder = (): string => folder("config", "XDG_CONFIG_HOME", ".config");
export const stateFolder = (): string => folder("state", "XDG_STATE_HOME", ".local/state");
export const cacheFolder = (): string => folder("cache", "XDG_CACHE_HOME", ".cache");
