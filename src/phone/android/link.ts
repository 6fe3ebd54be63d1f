import type { AdbSocket } from "@yume-chan/adb";
import { HarnessError, messageOf } from "../../errors.ts";
import { isTimeout, within } from "../../time.ts";
import { visibleLine } from "../../visible-text.ts";

/** The way to one phone's adbd. */
export interface Link {
  readonly id: string;
  /** Opens an adb service. Calls `beforeSend` at the last moment at which the phone knows nothing of it. */
  open(service: string, cut: AbortSignal, beforeSend: () => void): Promise<AdbSocket>;
}

export interface Limits {
  seconds: number;
  signal?: AbortSignal;
  /** For inputs: `signal` can hold the request back, but one that has left is seen through. */
  finish?: boolean;
}

/** The phone, or the adb server in front of it, went away or stopped answering. */
export class LinkError extends HarnessError {
  /** Whether the request may have reached the phone. */
  sent = false;
}

/** Opens a service, hands it to `talk` and closes it, all within the limits. */
export async function converse<Result>(
  link: Link,
  service: string,
  { seconds, signal, finish }: Limits,
  talk: (socket: AdbSocket) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  let sent = false;
  try {
    return await within({ seconds, signal: finish ? undefined : signal }, async (cut) => {
      const socket = await link.open(service, cut, () => {
        signal?.throwIfAborted();
        cut.throwIfAborted();
        sent = true;
      });
      cut.addEventListener("abort", () => hangUp(socket));
      try {
        cut.throwIfAborted();
        return await talk(socket);
      } finally {
        hangUp(socket);
      }
    });
  } catch (error) {
    if (signal?.aborted && error === signal.reason) throw error;
    throw Object.assign(error instanceof LinkError ? error : lostContact(link, error), { sent });
  }
}

/** Sends `request`, if there is one, and reads until the other side closes. */
export async function exchange(socket: AdbSocket, request?: Uint8Array): Promise<Buffer> {
  if (request) send(socket, request);
  const chunks: Uint8Array[] = [];
  for await (const chunk of socket.readable) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** When the write fails, the reply, or the lack of one, says why. */
export function send(socket: AdbSocket, request: Uint8Array): void {
  socket.writable
    .getWriter()
    .write(request)
    .catch(() => {});
}

/** A connection that has died cannot be closed any further. */
export function hangUp(socket: AdbSocket): void {
  Promise.resolve(socket.close()).catch(() => {});
}

function lostContact(link: Link, cause: unknown): LinkError {
  return new LinkError(
    `Lost contact with ${visibleLine(link.id)} (${visibleLine(messageOf(cause))}). ` +
      "Check its cable or network, and that `phone-harness phones` lists it as ready.",
    isTimeout(cause) ? "TimeoutError" : "RuntimeError",
  );
}
