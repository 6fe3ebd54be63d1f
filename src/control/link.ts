import { once } from "node:events";
import { createConnection, type Socket } from "node:net";
import { basename } from "node:path";
import type { HistoryEntry } from "../contracts/state.ts";
import { HarnessError, hasCode } from "../errors.ts";
import { discard, readJsonOrNothing } from "../settings/json-file.ts";
import {
  type CoreSnapshot,
  type Message,
  type Nameplate,
  nameplateSchema,
  type Request,
  readLines,
} from "./protocol.ts";

const MAX_MESSAGE_BYTES = 100_000_000;
/** A Gateway takes several seconds to write its configuration, and more when it is busy. */
const REPLY_MS = 60_000;
const STATUS_MS = 5000;

export interface LinkListener {
  updated(ended: HistoryEntry[]): void;
  closed(link: Link): void;
}

/** A connection to one running core. */
export class Link {
  snapshot?: CoreSnapshot;
  readonly #replies = new Map<number, (error?: string) => void>();
  #seq = 0;

  /** Undefined when the core is gone, in which case what it left behind is cleared away. */
  static async open(path: string, listener: LinkListener): Promise<Link | undefined> {
    const { data: core } = nameplateSchema.safeParse(readJsonOrNothing(path));
    if (!core) return undefined;
    const socket = createConnection(core.address);
    try {
      await once(socket, "connect");
    } catch (error) {
      if (!hasCode(error, "ENOENT", "ECONNREFUSED")) return undefined;
      discard(path);
      if (basename(core.address).endsWith(`${core.id}.sock`)) discard(core.address);
      return undefined;
    }
    return new Link(core, socket, listener);
  }

  private constructor(
    readonly core: Nameplate,
    private readonly socket: Socket,
    listener: LinkListener,
  ) {
    readLines(socket, MAX_MESSAGE_BYTES, (value) => {
      const { snapshot, ended, reply } = value as Message;
      this.snapshot = snapshot;
      listener.updated(ended);
      if (reply) this.#replies.get(reply.seq)?.(reply.error);
    });
    socket.on("close", () => {
      for (const settle of this.#replies.values()) settle(`The ${core.client} process has gone.`);
      listener.closed(this);
    });
  }

  get closed(): boolean {
    return this.socket.destroyed;
  }

  request(command: Request["command"]): Promise<void> {
    const { client, pid, token } = this.core;
    const seq = ++this.#seq;
    return new Promise((resolve, reject) => {
      const settle = (error?: string): void => {
        clearTimeout(timer);
        this.#replies.delete(seq);
        if (error === undefined) resolve();
        else reject(new HarnessError(error));
      };
      const silent = `The ${client} process (pid ${pid}) does not answer. Is it suspended?`;
      const timer = setTimeout(settle, command.type === "status" ? STATUS_MS : REPLY_MS, silent);
      this.#replies.set(seq, settle);
      if (this.closed) settle(`The ${client} process has gone.`);
      else this.socket.write(`${JSON.stringify({ token, seq, command } satisfies Request)}\n`);
    });
  }

  close(): void {
    this.socket.destroy();
  }
}
