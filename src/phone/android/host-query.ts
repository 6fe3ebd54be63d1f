import { connect } from "node:net";
import type { Endpoint } from "./tcp.ts";

const REPLY = /^(OKAY|FAIL)([\da-f]{4})/i;
const HEADER_BYTES = 8;

/**
 * Asks the adb server about itself, as before every script. The library's client would do, but setting up its streams
 * takes twice as long as the answer.
 */
export function queryHost(endpoint: Endpoint, request: string, seconds: number): Promise<string> {
  const socket = connect(endpoint);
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
      socket.destroy();
    });
    socket.on("error", reject).on("close", () => {
      clearTimeout(timer);
      reject(new Error("it hung up"));
    });
  });
}
