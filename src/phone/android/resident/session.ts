import { randomInt, randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { HarnessError } from "../../../errors.ts";
import { within } from "../../../time.ts";
import { converse, exchange, type Link } from "../link.ts";
import { excerpt, SHELL_SERVICE, shell } from "../shell.ts";
import { READER_APK, STOP_READER } from "./apk.ts";
import { WaitingShells } from "./waiting-shells.ts";

export interface Reply {
  headers: Record<string, string | undefined>;
  body: string;
}

export interface ReaderRequest {
  verb: string;
  payload?: object;
  /** How long the phone takes to perform it. */
  seconds?: number;
}

const NEEDED_VERBS = ["input", "screenshot", "focus", "snapshot-immediate"];
/** Settling takes at least two reads, and two of 800 nodes take longer than a stock dump. */
const OPTIONS =
  "-e waitForIdleTimeoutMs 500 -e waitForIdleQuietMs 100 -e timeoutMs 2000 -e maxDepth 128 -e maxNodes 800 -e emitChunks false";
const START_SECONDS = 15;
const REQUEST_SECONDS = 30;
const QUIT_SECONDS = 3;

/** One life of the reader on the phone, which lasts as long as the shell stream that started it. */
export class Session {
  alive = true;
  readonly shells: WaitingShells;
  readonly #port = randomInt(20_000, 60_000);
  readonly #hangUp = new AbortController();
  /** It serves one connection at a time. */
  readonly #inTurn = pLimit(1);
  #ended: Promise<unknown> = Promise.resolve();

  constructor(private readonly link: Link) {
    this.shells = new WaitingShells(link);
  }

  async start(): Promise<void> {
    // The first stop clears a leftover. The trap is for a host that is killed: adbd then hangs up on this shell.
    const instrument = `am instrument -w ${OPTIONS} -e sessionPort ${this.#port} ${READER_APK.packageName}/.SnapshotInstrumentation`;
    const service = `${SHELL_SERVICE}${STOP_READER}; trap '${STOP_READER}' HUP; ${instrument} & wait`;
    let status = "";
    const ready = new Promise<void>((resolve) => {
      const forever = { seconds: Number.POSITIVE_INFINITY, signal: this.#hangUp.signal };
      this.#ended = converse(this.link, service, forever, async (socket) => {
        for await (const chunk of socket.readable) {
          status += Buffer.from(chunk).toString("latin1");
          if (/sessionReady=true.*INSTRUMENTATION_STATUS_CODE: 2/s.test(status)) resolve();
        }
      })
        .catch(() => {})
        .finally(() => {
          this.alive = false;
          this.shells.stop();
          resolve();
        });
    });
    await within({ seconds: START_SECONDS }, () => ready).catch(() => {});
    const verbs = /sessionCommands=([\w,-]*)/.exec(status)?.[1]?.split(",") ?? [];
    if (this.alive && NEEDED_VERBS.every((verb) => verbs.includes(verb))) return this.shells.start();
    await this.stop();
    throw new HarnessError(`it did not start (${excerpt(status.replace(/\p{Cc}/gu, " "))})`);
  }

  /** Cannot be cancelled, as hanging up before the reply ends the reader. `beforeSend` may throw to hold it back. */
  ask({ verb, payload, seconds = 0 }: ReaderRequest, beforeSend?: () => void): Promise<Reply> {
    return this.#inTurn(() => this.#send(verb, payload, REQUEST_SECONDS + seconds, beforeSend));
  }

  /**
   * Another process's reader may be running by now. Starting it ended this one's stream, so only a session that is
   * still alive may stop the package.
   */
  async stop(): Promise<void> {
    if (!this.alive) return;
    const quit = async () => {
      await this.#inTurn(() => this.#send("quit", undefined, QUIT_SECONDS));
      await this.#ended;
    };
    await within({ seconds: QUIT_SECONDS }, quit).catch(() => {});
    if (this.alive) await shell(this.link, STOP_READER, { seconds: QUIT_SECONDS }).catch(() => {});
    this.#hangUp.abort();
    await this.#ended;
  }

  async #send(verb: string, payload: object | undefined, seconds: number, beforeSend?: () => void): Promise<Reply> {
    const id = randomUUID();
    const encoded = payload ? ` ${Buffer.from(JSON.stringify(payload)).toString("base64")}` : "";
    const bytes = await converse(this.link, `tcp:${this.#port}`, { seconds }, (socket) => {
      beforeSend?.();
      return exchange(socket, Buffer.from(`${verb} ${id}${encoded}\n`));
    });
    return parseReply(bytes, id);
  }
}

/** `key=value` lines, a blank line, then the body. */
export function parseReply(bytes: Buffer, requestId: string): Reply {
  const blank = bytes.indexOf("\n\n");
  const lines = bytes.toString("utf8", 0, Math.max(0, blank)).split("\n");
  const headers: Reply["headers"] = Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2)));
  const body = bytes.subarray(blank + 2);
  const ours = headers.agentDeviceProtocol === "android-snapshot-helper-v1" && headers.requestId === requestId;
  if (ours && Number(headers.byteLength ?? body.length) === body.length) return { headers, body: body.toString() };
  throw new HarnessError("The resident reader stopped before it had answered.");
}
