import { randomUUID } from "node:crypto";
import { type EventEmitter, once } from "node:events";
import { chmodSync, mkdirSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { HISTORY_SHOWN, type HistoryEntry } from "../contracts/state.ts";
import { HarnessError, messageOf } from "../errors.ts";
import { discard, unwritable, writeJson } from "../settings/json-file.ts";
import { randomId } from "../short-id.ts";
import { refuseScripts } from "./outsiders.ts";
import {
  type Controlled,
  type CoreEvents,
  coresFolder,
  type Message,
  type Nameplate,
  type Request,
  readLines,
  requestSchema,
} from "./protocol.ts";

const MAX_REQUEST_BYTES = 1_000_000;
const PUSH_MS = 10;
const MEASURE_MS = 1000;
/** macOS allows 104 bytes in a socket's path, Linux 108. */
const MAX_SOCKET_PATH = 100;

interface Client {
  socket: Socket;
  attached: boolean;
  answers: boolean;
  stale: boolean;
  ended: HistoryEntry[];
  verified?: Promise<void>;
}

/** A core's owner-only socket. Nothing that a client does, or fails to do, holds up a run. */
export class ControlServer {
  readonly #server = createServer((socket) => this.#accept(socket));
  readonly #clients = new Set<Client>();
  readonly #nameplate: Nameplate;
  readonly #path: string;
  #approvers = 0;
  #approversReady: Promise<void> = Promise.resolve();
  #push?: NodeJS.Timeout;
  #measuring?: NodeJS.Timeout;

  constructor(
    client: string,
    private readonly core: Controlled,
    events: EventEmitter<CoreEvents>,
    private readonly onApprovers?: (present: boolean) => Promise<void>,
  ) {
    const id = randomId();
    this.#path = join(coresFolder(), `${id}.json`);
    this.#nameplate = { version: 1, id, client, pid: process.pid, address: socketAddress(id), token: randomUUID() };
    events.on("change", () => this.#changed());
    events.on("record", (entry) => {
      // A new run's processes should show at once, not at the next tick.
      if (entry.endedAt === undefined) return this.#measureIn(PUSH_MS * 5);
      for (const panel of this.#panels()) panel.ended = [...panel.ended, entry].slice(-HISTORY_SHOWN);
      this.#changed();
    });
  }

  get panelAttached(): boolean {
    return this.#panels().some(({ answers }) => answers);
  }

  async listen(): Promise<void> {
    const { address } = this.#nameplate;
    try {
      mkdirSync(coresFolder(), { recursive: true, mode: 0o700 });
      await once(this.#server.listen(address).unref(), "listening");
      if (process.platform !== "win32") chmodSync(address, 0o600);
      writeJson(this.#path, this.#nameplate, { fsync: false });
    } catch (error) {
      this.#server.close();
      throw error instanceof HarnessError ? error : unwritable(address, error);
    }
  }

  async close(): Promise<void> {
    discard(this.#path);
    for (const panel of this.#panels()) this.#send(panel);
    for (const { socket } of this.#clients) socket.destroySoon();
    this.#server.close();
  }

  #accept(socket: Socket): void {
    const client: Client = { socket, attached: false, answers: false, stale: false, ended: [] };
    this.#clients.add(client);
    socket.unref();
    socket.on("drain", () => client.stale && this.#send(client));
    socket.on("close", () => {
      this.#clients.delete(client);
      if (client.answers) this.#leave();
    });
    readLines(socket, MAX_REQUEST_BYTES, (value) => {
      const { data: request } = requestSchema.safeParse(value);
      // A client that asks without reading the answers would pile them up here.
      if (request?.token !== this.#nameplate.token || socket.writableLength > MAX_REQUEST_BYTES * 10) socket.destroy();
      else void this.#reply(client, request);
    });
  }

  async #reply(client: Client, { seq, command }: Request): Promise<void> {
    const error = await this.#perform(client, command).then(() => undefined, messageOf);
    this.#send(client, { seq, error });
  }

  async #perform(client: Client, command: Request["command"]): Promise<void> {
    if (command.type === "status") return this.core.measure().catch(() => {});
    client.verified ??= refuseScripts(client.socket);
    await client.verified;
    if (command.type === "attach") return this.#attach(client, command.answers);
    if (command.type !== "answer") return this.core.obey(command);
    await this.#arrive();
    await this.core.obey(command).finally(() => this.#leave());
  }

  async #attach(client: Client, answers: boolean): Promise<void> {
    if (answers) {
      await this.#arrive();
      if (client.answers || client.socket.destroyed) return this.#leave();
      client.answers = true;
    }
    client.attached = true;
    this.#measureIn(0);
  }

  #arrive(): Promise<void> {
    if (++this.#approvers === 1) this.#tellHost(true);
    return this.#approversReady;
  }

  #leave(): void {
    if (--this.#approvers === 0) this.#tellHost(false);
  }

  /** A host that fails to get ready says so when it is asked to relay. */
  #tellHost(present: boolean): void {
    this.#approversReady = this.#approversReady.then(() => this.onApprovers?.(present)).catch(() => {});
  }

  #panels(): Client[] {
    return [...this.#clients].filter(({ attached }) => attached);
  }

  #changed(): void {
    if (this.#push || this.#panels().length === 0) return;
    this.#push = setTimeout(() => {
      this.#push = undefined;
      for (const panel of this.#panels()) {
        panel.stale = true;
        if (!panel.socket.writableNeedDrain) this.#send(panel);
      }
    }, PUSH_MS).unref();
  }

  #measureIn(ms: number): void {
    if (this.#panels().length === 0) return;
    clearTimeout(this.#measuring);
    this.#measuring = setTimeout(async () => {
      await this.core.measure().catch(() => {});
      this.#measureIn(MEASURE_MS);
    }, ms).unref();
  }

  #send(client: Client, reply?: Message["reply"]): void {
    const message: Message = { snapshot: this.core.snapshot(), ended: client.ended, reply };
    Object.assign(client, { stale: false, ended: [] });
    client.socket.write(`${JSON.stringify(message)}\n`);
  }
}

function socketAddress(id: string): string {
  if (process.platform === "win32") return `\\\\.\\pipe\\phone-harness-${id}`;
  const inStateFolder = join(coresFolder(), `${id}.sock`);
  return Buffer.byteLength(inStateFolder) <= MAX_SOCKET_PATH ? inStateFolder : `/tmp/phone-harness-${id}.sock`;
}
