import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { HarnessError } from "../errors.ts";
import { packagePath } from "../package-path.ts";

/** The pid at the other end of a Unix socket. Undefined where the OS does not tell; rejects if asking fails. */
export async function peerPid(socket: Socket, python: string): Promise<number | undefined> {
  if (process.platform !== "linux" && process.platform !== "darwin") return undefined;
  // Node has no getsockopt. Given the socket itself, spawn would pause it; as fd 0 to 2, it would make it blocking.
  const fd = (socket as Socket & { _handle?: { fd: number } | null })._handle?.fd;
  if (fd === undefined) throw new HarnessError("The connection closed before its sender could be identified.");
  const child = spawn(python, ["-I", "-S", packagePath("src/processes/peer.py")], {
    stdio: ["ignore", "pipe", "ignore", fd],
    timeout: 10_000,
  });
  const [answer, [status]] = await Promise.all([child.stdout ? text(child.stdout) : "", once(child, "exit")]);
  if (status !== 0) throw new HarnessError("The sender of a connection could not be identified. Try again.");
  // A process outside our pid namespace is reported as 0.
  return Number(answer) || undefined;
}
