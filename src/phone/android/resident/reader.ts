import pLimit from "p-limit";
import { HarnessError, messageOf } from "../../../errors.ts";
import { isTimeout } from "../../../time.ts";
import { type Link, LinkError } from "../link.ts";
import { excerpt } from "../shell.ts";
import { installReader, probeReader } from "./install.ts";
import { type ReaderRequest, type Reply, Session } from "./session.ts";

const IDLE_MS = 15_000;
/** A phone that refused or broke the reader is not troubled with it again by every script. */
const RETRY_MS = 5 * 60_000;
const STALLED_TAP_MS = 1000;

/** The reader tapped a field and gave it the focus, but the app does not let its text be set. */
export class TextRefused extends HarnessError {}

/** Keeps the resident reader running while it is wanted and in use. Where it cannot serve, callers use stock commands. */
export class Reader {
  /** The tap verb waits for window animations, and on some phones one is stuck. Gestures do not wait. */
  tapsStall = false;
  #session?: Session;
  #failure?: { reason: string; at: number };
  #idleTimer?: NodeJS.Timeout;
  #restarted = false;
  #closed = false;
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly link: Link,
    private readonly wanted: () => boolean,
    private readonly idleMs = IDLE_MS,
  ) {}

  get usable(): boolean {
    return !this.#closed && this.wanted() && (!this.#failure || performance.now() - this.#failure.at > RETRY_MS);
  }

  get running(): boolean {
    return this.usable && this.#session?.alive === true;
  }

  /** For our own commands. While the reader runs, they need not wait for a shell to start. */
  get shells(): Link {
    return { id: this.link.id, open: (...request) => (this.#session?.shells ?? this.link).open(...request) };
  }

  get whyOff(): string {
    return (
      (this.wanted() && this.#failure?.reason) ||
      "the owner has not turned it on for this phone (see `phone-harness doctor android`)"
    );
  }

  /** Undefined if it cannot run. Throws only when the phone itself is out of reach. */
  start(): Promise<Session | undefined> {
    return this.#inTurn(async () => {
      if (!this.usable) return undefined;
      if (this.#session?.alive) return this.#session;
      try {
        this.#session = await launch(this.link);
        return this.#session;
      } catch (error) {
        if (error instanceof LinkError) throw error;
        this.#failure = { reason: messageOf(error), at: performance.now() };
        return undefined;
      }
    });
  }

  /** Starts it while something else is under way. Whatever fails here fails again for the call that needs it. */
  warm(): void {
    this.start().catch(() => {});
  }

  /** Asks something that changes nothing, and so can be asked again of a reader that was stopped under us. */
  async read(verb: string): Promise<Reply | undefined> {
    for (let attempt = 1; ; attempt++) {
      const session = await this.start();
      if (!session) return undefined;
      try {
        return await session.ask({ verb });
      } catch (error) {
        await this.stop();
        if (attempt === 2 || isTimeout(error)) this.#failure = { reason: "it keeps failing", at: performance.now() };
      }
    }
  }

  /** False only when the input surely did not happen; throws when that is unknown. */
  async inject(input: ReaderRequest, signal: AbortSignal): Promise<boolean> {
    signal.throwIfAborted();
    const started = performance.now();
    let sent = false;
    const reply = await this.#session
      ?.ask(input, () => {
        signal.throwIfAborted();
        sent = true;
      })
      .catch(async (error) => {
        await this.stop();
        if (sent) throw error;
      });
    if (!reply || reply.headers.injected === "false") return false;
    if (reply.headers.message === "Field text replacement was refused") throw new TextRefused(reply.headers.message);
    if (reply.headers.ok !== "true")
      throw new HarnessError(`The resident reader failed (${excerpt(reply.headers.message ?? "")}).`);
    if (input.verb === "input" && performance.now() - started > STALLED_TAP_MS) this.tapsStall = true;
    return true;
  }

  /** Stops it so that the next read starts it afresh, but only once in a run. */
  async restartOnce(): Promise<boolean> {
    if (this.#restarted) return false;
    this.#restarted = true;
    await this.stop();
    return true;
  }

  stop(): Promise<void> {
    return this.#inTurn(() => this.#session?.stop());
  }

  /** A run has the phone. */
  hold(): void {
    clearTimeout(this.#idleTimer);
    this.#restarted = false;
  }

  /** A start still under way is waited for, since it would stop the reader of whoever has the phone next. */
  async release(): Promise<void> {
    await (this.usable ? this.#inTurn(() => {}) : this.stop());
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.stop(), this.idleMs).unref();
  }

  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#idleTimer);
    return this.stop();
  }
}

async function launch(link: Link): Promise<Session> {
  const { installed, screenReader } = await probeReader(link);
  if (screenReader) throw new HarnessError("it stays off because it would silence the phone's screen reader");
  if (installed === "foreign")
    throw new HarnessError("the phone has a newer or altered build of it, which is left alone");
  if (installed !== "pinned") await installReader(link);
  const start = async () => {
    const session = new Session(link);
    await session.start();
    return session;
  };
  // The port may have been taken; another session picks another.
  return start().catch(start);
}
