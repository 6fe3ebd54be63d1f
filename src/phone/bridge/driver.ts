import pLimit from "p-limit";
import type * as z from "zod/mini";
import { HarnessError, type PythonErrorType } from "../../errors.ts";
import { describeIssue } from "../../validate.ts";
import type { OpArgs, OpName, OpResult, Phone, PublicOps } from "../phone.ts";
import { unsupported } from "../phone.ts";
import { Child, type Failure } from "./child.ts";
import { type Link, redact } from "./cloud-state.ts";
import { RESULTS } from "./results.ts";

const FETCH_LIMIT_MS = 120_000;
const IDLE_MS = 5 * 60_000;
const ACTS_ON_PHONE = /^(input\.|nav\.|device\.|apps\.launch|url\.open|raw)/;
const PYTHON_TYPES: readonly PythonErrorType[] = ["Unsupported", "ValueError", "TypeError", "TimeoutError"];

/** A cloud phone's link, or the arguments of the package's `connect`. */
export type Target = Link | { kind?: undefined; platform: "ios" | "android"; serial?: string };

export interface DriverOptions {
  id: string;
  backend: Phone["backend"];
  /** Asked before every op. Throws once the phone is gone for good. */
  target(): Target;
  telemetry(): boolean;
  notice?(text: string): void;
}

/** One phone, driven through a child that outlives each run. */
export class BridgeDriver implements Phone {
  readonly id: string;
  readonly backend: Phone["backend"];
  ops: ReadonlySet<OpName> = new Set();
  readonly #options: DriverOptions;
  #child?: Child;
  /** What the child was started with. */
  #startedWith = "";
  #failed = false;
  /** Aborted by `release`, so that nothing of a finished run starts a child or reaches the phone. */
  #run = new AbortController();
  readonly #queue = pLimit(1);
  #idle?: NodeJS.Timeout;

  constructor(options: DriverOptions) {
    this.id = options.id;
    this.backend = options.backend;
    this.#options = options;
  }

  async open(signal: AbortSignal): Promise<Phone> {
    clearTimeout(this.#idle);
    this.#run = new AbortController();
    await this.#inTurn(signal, (signal) => this.#freshChild(this.#options.target(), signal));
    return this;
  }

  send<Name extends OpName>(op: Name, args: OpArgs<Name>, signal: AbortSignal): Promise<OpResult<Name>> {
    return this.#inTurn(signal, async (signal) => {
      if (!this.ops.has(op)) throw unsupported(this.backend, op);
      if (this.backend === "iphone-mirroring") checkTypable(args);
      const target = this.#options.target();
      const child = await this.#freshChild(target, signal);
      const reply = await child.request({ op, args: withoutDefaults(args) }, signal);
      if (reply.error) throw this.#failure(op, reply.error, target);

      const schema: z.ZodMiniType = RESULTS[op as keyof PublicOps];
      const parsed = schema.safeParse(op === "screen.capture" ? reply.result : redactAll(reply.result, target));
      if (parsed.success) return parsed.data as OpResult<Name>;
      const message = `The phone's answer to '${op}' makes no sense (${describeIssue(parsed.error)}).`;
      throw this.#failure(op, { type: "RuntimeError", message, refused: false }, target);
    });
  }

  async release(): Promise<void> {
    this.#run.abort();
    await this.#queue(() => {});
    // A backend keeps what it learned about its phone, and a failure is the only sign that this is out of date.
    if (this.#failed) await this.#child?.stop();
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => void this.#child?.stop(), IDLE_MS).unref();
  }

  async close(): Promise<void> {
    await this.release();
    await this.#child?.stop();
  }

  #inTurn<Result>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const either = AbortSignal.any([signal, this.#run.signal]);
    return this.#queue(() => {
      either.throwIfAborted();
      return work(either);
    });
  }

  async #freshChild(target: Target, signal: AbortSignal): Promise<Child> {
    const telemetry = this.#options.telemetry();
    const wanted = JSON.stringify([target, telemetry]);
    if (this.#child?.usable && this.#startedWith === wanted) return this.#child;

    await this.#child?.stop();
    const child = await Child.start(telemetry, { signal, notice: this.#options.notice, timeout: FETCH_LIMIT_MS });
    this.#child = child;
    try {
      const reply = await child.request({ target, ops: Object.keys(RESULTS) }, signal);
      if (reply.error) throw this.#failure("session.require", reply.error, target);
      // iOS has no Back. Whatever a host offers under that name is a guess at a gesture.
      this.ops = new Set((reply.result as OpName[]).filter((op) => op !== "nav.back" || this.backend === "android"));
    } catch (error) {
      await child.stop();
      throw error;
    }
    this.#startedWith = wanted;
    this.#failed = false;
    return child;
  }

  #failure(op: OpName, { type, message, refused }: Failure, target: Target): HarnessError {
    if (type !== "Unsupported") this.#failed = true;
    const unknown = !refused && ACTS_ON_PHONE.test(op);
    const warning = `\nWhether '${op}' took effect is unknown. It was not sent again: look at the screen first.`;
    return new HarnessError(
      (target.kind ? redact(message, target) : message) + (unknown ? warning : ""),
      PYTHON_TYPES.find((known) => known === type),
    );
  }
}

/** Mirroring types key by key, app names included, and would stop halfway at a character that has no key. */
function checkTypable(args: { s?: string; keystrokes?: boolean; name?: string } | object): void {
  const typed =
    "name" in args ? args.name : "keystrokes" in args && args.keystrokes ? args.s?.replaceAll("\n", "") : "";
  const untypable = typed?.match(/[^ -~]/u)?.[0];
  if (untypable) {
    throw new HarnessError(
      `iPhone Mirroring has no key for ${JSON.stringify(untypable)}, so nothing was typed. ` +
        "type_text() without keystrokes=True pastes any text.",
      "ValueError",
    );
  }
}

/** Only a cloud iPhone knows `fresh`, so it is sent only when asked for. */
function withoutDefaults(args: object): object {
  return "fresh" in args && !args.fresh ? { ...args, fresh: undefined } : args;
}

function redactAll(result: unknown, target: Target): unknown {
  if (!target.kind) return result;
  return JSON.parse(JSON.stringify(result), (_, value) => (typeof value === "string" ? redact(value, target) : value));
}
