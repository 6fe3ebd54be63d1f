import { once } from "node:events";
import { connect } from "node:net";
import type { AdbServerClient } from "@yume-chan/adb";
import { MaybeConsumable, ReadableStream } from "@yume-chan/stream-extra";

export interface Endpoint {
  host: string;
  port: number;
}

/**
 * A TCP connection as the streams that the adb library wants. Its own Node connector leaves a read pending for good
 * after a reset; here every way of closing ends the stream, and the protocol above notices what is missing.
 */
export async function connectTcp(endpoint: Endpoint, cut: AbortSignal): Promise<AdbServerClient.ServerConnection> {
  const socket = connect({ ...endpoint, noDelay: true, keepAlive: true, keepAliveInitialDelay: 3000, signal: cut });
  await once(socket, "connect");
  socket.on("error", () => socket.destroy());

  let cancelled = false;
  return {
    readable: new ReadableStream<Uint8Array>({
      start(controller) {
        socket.on("data", (chunk) => cancelled || controller.enqueue(chunk));
        socket.on("close", () => cancelled || controller.close());
      },
      cancel() {
        cancelled = true;
        socket.destroy();
      },
    }),
    writable: new MaybeConsumable.WritableStream<Uint8Array>({
      // A failed write closes the socket too. The library would leave its rejection unhandled.
      write: (chunk) => new Promise((resolve) => socket.write(chunk, () => resolve())),
    }),
    closed: new Promise((resolve) => socket.on("close", () => resolve(undefined))),
    close: () => void socket.destroy(),
  };
}
