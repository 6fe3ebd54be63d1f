import { AdbDaemonTransport, AdbPacket, AdbPacketSerializeStream } from "@yume-chan/adb";
import { StructDeserializeStream } from "@yume-chan/stream-extra";
import { within } from "../../time.ts";
import type { PhoneSource } from "../phone.ts";
import { AndroidDevice } from "./device.ts";
import type { Link } from "./link.ts";
import { connectTcp } from "./tcp.ts";

interface Connection {
  transport: AdbDaemonTransport;
  /** Aborts when the connection has ended, however it did. */
  ended: AbortSignal;
  close(): void;
}

const HANDSHAKE_SECONDS = 20;

/** One phone whose adbd listens on loopback and asks for no key. It needs no adb program, and has the reader on. */
export function directSource({ id, port }: { id: string; port: number }): PhoneSource {
  const link = directLink(id, port);
  const device = new AndroidDevice({
    link,
    readerWanted: () => true,
    describe: async () => `${id} device (127.0.0.1:${port})`,
    adbState: async () => "no-device",
  });
  return {
    list: async () => [
      { id, kind: "virtual", model: "Virtual phone", state: "ready", open: async () => device.open() },
    ],
    close: () => device.close().finally(link.close),
  };
}

/** Connects on first use, and again after the connection has ended. */
export function directLink(id: string, port: number): Link & { close(): Promise<void> } {
  let current: Promise<Connection | undefined> = Promise.resolve(undefined);
  return {
    id,
    async open(service, _cut, beforeSend) {
      const connecting = current.then((last) => (last && !last.ended.aborted ? last : handshake(id, port)));
      current = connecting.catch(() => undefined);
      const { transport, ended } = await connecting;
      ended.throwIfAborted();
      beforeSend();
      // The library never settles an open that was under way when the connection ended.
      return within({ seconds: Number.POSITIVE_INFINITY, signal: ended }, async () => transport.connect(service));
    },
    close: async () => (await current)?.close(),
  };
}

function handshake(serial: string, port: number): Promise<Connection> {
  return within({ seconds: HANDSHAKE_SECONDS }, async (cut) => {
    const tcp = await connectTcp({ host: "127.0.0.1", port }, cut);
    const ended = new AbortController();
    const close = () => {
      ended.abort(new Error("the connection closed"));
      tcp.close();
    };
    const outbound = new AdbPacketSerializeStream();
    outbound.readable.pipeTo(tcp.writable).catch(close);
    const transport = await AdbDaemonTransport.authenticate({
      serial,
      connection: {
        readable: tcp.readable.pipeThrough(new StructDeserializeStream(AdbPacket)),
        writable: outbound.writable,
      },
      credentialStore: { iterateKeys: () => [], generateKey: () => Promise.reject(new Error("it asks for a key")) },
    });
    transport.disconnected.then(close, close);
    return { transport, ended: ended.signal, close };
  });
}
