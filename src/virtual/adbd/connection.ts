import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { ByteQueue } from "../byte-queue.ts";
import { type Device, MODEL } from "../device.ts";
import { findService, type Gateway } from "./services.ts";
import { Stream } from "./stream.ts";

const HEADER_BYTES = 24;
const VERSION = 0x01000001;
const MAX_PAYLOAD = 1024 * 1024;
const AUTH_TOKEN = 1;
const AUTH_PUBLIC_KEY = 3;
const BANNER = [
  `device::ro.product.name=${MODEL.name}`,
  `ro.product.model=${MODEL.model}`,
  `ro.product.device=${MODEL.device}`,
  "features=shell_v2,cmd",
].join(";");

/** The device's side of one adb transport (adb's protocol.txt). */
export class Connection {
  private readonly streams = new Map<number, Stream>();
  private readonly gateway: Gateway;
  private lastId = 0;
  private maxPayload = MAX_PAYLOAD;
  private state: "new" | "asking" | "online" = "new";

  constructor(
    private readonly socket: Socket,
    private readonly device: Device,
    unlockCode: string | undefined,
  ) {
    this.gateway = { unlockCode };
    const incoming = new ByteQueue();
    socket.on("data", (bytes) => incoming.push(bytes));
    socket.on("error", () => this.drop());
    socket.on("close", () => incoming.end());
    void this.readPackets(incoming).finally(() => this.drop());
  }

  /** Completes a handshake that waits for the owner. */
  accept(): void {
    if (this.state !== "asking") return;
    this.state = "online";
    this.send("CNXN", VERSION, this.maxPayload, Buffer.from(BANNER));
  }

  drop(): void {
    this.socket.destroy();
    for (const stream of this.streams.values()) stream.hangUp();
  }

  private async readPackets(incoming: ByteQueue): Promise<void> {
    for (;;) {
      const header = await incoming.read(HEADER_BYTES);
      if (header.length < HEADER_BYTES || header.readInt32LE(0) !== ~header.readInt32LE(20)) return;
      const length = header.readUInt32LE(12);
      if (length > MAX_PAYLOAD) return;
      const payload = await incoming.read(length);
      if (this.socket.destroyed) return;
      this.receive(header.toString("latin1", 0, 4), header.readUInt32LE(4), header.readUInt32LE(8), payload);
    }
  }

  private receive(command: string, arg0: number, arg1: number, payload: Buffer): void {
    if (command === "CNXN") {
      this.greet(arg1);
    } else if (command === "AUTH") {
      // No key is known, so each signature gets a new token, until the host offers its key for the owner to allow.
      if (arg0 !== AUTH_PUBLIC_KEY) this.challenge();
    } else if (command === "OPEN") {
      if (this.state === "online") void this.open(arg0, payload.toString().replace(/\0$/, ""));
    } else {
      this.streams.get(arg1)?.receive(command, payload);
    }
  }

  private greet(maxPayload: number): void {
    const { offline, unauthorized } = this.device.conditions.faults;
    if (offline) return;
    this.maxPayload = Math.min(maxPayload || MAX_PAYLOAD, MAX_PAYLOAD);
    this.state = "asking";
    if (unauthorized) this.challenge();
    else this.accept();
  }

  private challenge(): void {
    this.send("AUTH", AUTH_TOKEN, 0, randomBytes(20));
  }

  private async open(remoteId: number, name: string): Promise<void> {
    const { conditions, log } = this.device;
    log.services.push(name);
    await conditions.spend("roundTrip");
    if (this.socket.destroyed) return;
    const service = findService(name, this.device, this.gateway);
    if (!service) return this.send("CLSE", 0, remoteId);

    const id = ++this.lastId;
    const stream = new Stream((command, bytes) => this.send(command, id, remoteId, bytes), this.maxPayload, conditions);
    this.streams.set(id, stream);
    this.send("OKAY", id, remoteId);
    // A service that breaks loses its stream; it must not take down the process that hosts the phone.
    await service(stream).catch(() => {});
    await stream.close();
    this.streams.delete(id);
  }

  private send(command: string, arg0: number, arg1: number, payload: Buffer = Buffer.alloc(0)): void {
    if (this.socket.destroyed) return;
    const header = Buffer.alloc(HEADER_BYTES);
    header.write(command, "latin1");
    header.writeUInt32LE(arg0, 4);
    header.writeUInt32LE(arg1, 8);
    header.writeUInt32LE(payload.length, 12);
    header.writeInt32LE(~header.readInt32LE(0), 20);
    this.socket.write(Buffer.concat([header, payload]));
  }
}
