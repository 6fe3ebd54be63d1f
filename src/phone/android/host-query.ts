import { connect, type Socket } from "node:net";
import type { Endpoint } from "./tcp.ts";

const REPLY = /^(OKAY|FAIL)([\da-f]{4})/i;
const HEADER_BYTES = 8;
/** By this time a short script has delivered its result. */
const SPARE_DELAY_MS = 20;

/**
 * Asks the adb server about itself, as before every script. The library's client would do, but setting up its streams
 * takes twice as long as the answer.
 */
export function queryHost(socket: Socket, request: string, seconds: number): Promise<string> {
  const timer = setTimeout(() => socket.destroy(new Error(`no answer within ${seconds} s`)), seconds * 1000);
  socket.write(Buffer.byteLength(request).toString(16).padStart(4, "0") + request);
  return new Promise((resolve, reject) => {
    let received = Buffer.alloc(0);
    socket.on("data", (chunk) => {
      received = Buffer.concat([received, chunk]);
      if (received.length < HEADER_BYTES) return;
      const [, status, length = ""] = REPLY.exec(received.toString("latin1", 0, HEADER_BYTES)) ?? [];
      if (!status) return void socket.destroy(new Error("what answers there is not adb"));
      const end = HEADER_BYTES + Number.parseInt(length, 16);
      if (received.length < end) return;
      const text = received.toString("utf8", HEADER_BYTES, end);
      if (status === "FAIL") return void socket.destroy(new Error(text));
      resolve(text);
      setImmediate(() => socket.destroy());
    });
    socket.on("error", reject).on("close", () => {
      clearTimeout(timer);
      reject(new Error("it hung up"));
    });
  });
}

/** A connection that is opened ahead of the next question. */
export class SpareConnection {
  #socket?: Socket;
  #opening?: NodeJS.Timeout;

  /** Undefined if there is none, or the server has closed it. */
  take(): Socket | undefined {
    const socket = this.#socket;
    this.#socket = undefined;
    clearTimeout(this.#opening);
    return socket?.writable ? socket : undefined;
  }

  prepare(endpoint: Endpoint): void {
    this.take()?.destroy();
    this.#opening = setTimeout(() => {
      this.#socket = connect(endpoint)
        .on("error", () => {})
        .unref();
    }, SPARE_DELAY_MS).unref();
  }
}
