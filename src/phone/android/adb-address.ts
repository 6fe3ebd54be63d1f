import { HarnessError } from "../../errors.ts";
import { visibleLine } from "../../visible-text.ts";
import type { Endpoint } from "./tcp.ts";

/** Where the adb program would look for its server, given these variables. */
export function defaultAdbAddress(env: NodeJS.ProcessEnv): string {
  const socket = env.ADB_SERVER_SOCKET?.replace(/^tcp:/, "");
  if (socket) return /^\d+$/.test(socket) ? `127.0.0.1:${socket}` : socket;
  return `${env.ANDROID_ADB_SERVER_ADDRESS || "127.0.0.1"}:${env.ANDROID_ADB_SERVER_PORT || 5037}`;
}

export function parseAddress(address: string): Endpoint {
  const [, host, digits] = /^\[?([\w.:%-]+?)\]?:(\d+)$/.exec(address) ?? [];
  const port = Number(digits);
  if (host && port >= 1 && port <= 65535) return { host, port };
  throw new HarnessError(
    `"${visibleLine(address)}" is not an adb address. Write it as host:port. ` +
      "The default comes from ADB_SERVER_SOCKET, ANDROID_ADB_SERVER_ADDRESS and ANDROID_ADB_SERVER_PORT.",
    "ValueError",
  );
}

export function isLoopback({ host }: Endpoint): boolean {
  return ["127.0.0.1", "localhost", "::1"].includes(host);
}

export function isAddress(text: string): boolean {
  try {
    return !text.startsWith("-") && Boolean(parseAddress(text));
  } catch {
    return false;
  }
}
