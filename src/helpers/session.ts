import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { HarnessError } from "../errors.ts";
import type { Box, Phone } from "../phone/phone.ts";
import { platformOf } from "../words.ts";
import { type ArgumentsOf, checkCall, keywordsOf } from "./arguments.ts";
import type { RunContext } from "./context.ts";
import { GuardedPhone } from "./guard/guarded-phone.ts";
import { HANDLERS } from "./handlers.ts";
import { listed, nearest, quoted } from "./matching.ts";
import { sendOp } from "./ops.ts";
import { ScrollWalk } from "./scrolling.ts";
import { HELPER_TABLE, INNER_CALLS } from "./table.ts";

const CALLS = [...HELPER_TABLE, ...INNER_CALLS];

/** Serves the helper calls of one run. */
export class HelperSession {
  private readonly phones = new Map<string, GuardedPhone>();
  private readonly walks = new Map<GuardedPhone, ScrollWalk>();
  /** One call at a time, so that no input can slip between a guard's check and the op that it cleared. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly context: RunContext) {}

  /** Nothing in `name` or `args` is trusted: a script can write to its pipe directly. */
  call(name: string, args: unknown): Promise<unknown> {
    return this.inTurn(async () => (await this.serve(name, args)) ?? null);
  }

  private async serve(name: string, sent: unknown): Promise<unknown> {
    const spec = CALLS.find((call) => call.name === name);
    if (!spec) {
      const names = HELPER_TABLE.map((helper) => helper.name);
      throw new HarnessError(`There is no helper ${quoted(name)}. Nearest: ${listed(nearest(names, name))}.`);
    }
    const { _phone: target, ...keywords } = keywordsOf(name, sent);
    const { phoneOnly } = this.context;
    if (spec.name === "send") {
      const { kw = {}, ...rest } = keywords;
      const { op } = checkCall(spec, rest, phoneOnly);
      return sendOp(await this.phone(target), op, kw);
    }
    if (spec.name === "wait") return this.wait(checkCall(spec, keywords, phoneOnly));
    if (spec.name === "connect") return this.connect(checkCall(spec, keywords, phoneOnly));
    if (spec.name === "scroll_until" || spec.name === "scroll_collect") {
      throw new HarnessError(`${name}() runs in the script. Call it as a helper.`);
    }

    const args = checkCall(spec, keywords, phoneOnly) as never;
    const phone = await this.phone(target);
    if (spec.name === "phone_name") return phone.backend;
    if (spec.name === "scroll_start") return (await this.startWalk(phone)).boxes;
    if (spec.name === "scroll_on") return this.walkOn(phone, args);
    return HANDLERS[spec.name](phone, args);
  }

  private async wait({ seconds }: ArgumentsOf<"wait">): Promise<void> {
    for (const phone of this.phones.values()) phone.forgetReads();
    await delay(seconds * 1000, undefined, { signal: this.context.signal });
  }

  private async connect({ platform, serial }: ArgumentsOf<"connect">): Promise<string> {
    if (platform !== null && !platformOf(platform)) {
      throw new HarnessError("connect(): platform must be android or ios.", "ValueError");
    }
    return this.guarded(await this.context.connect({ platform: platform?.toLowerCase(), serial: serial ?? undefined }))
      .id;
  }

  private async startWalk(phone: GuardedPhone): Promise<ScrollWalk> {
    const walk = await ScrollWalk.start(phone);
    this.walks.set(phone, walk);
    return walk;
  }

  private async walkOn(phone: GuardedPhone, args: ArgumentsOf<"scroll_on">): Promise<Box[] | null> {
    const walk = this.walks.get(phone) ?? (await this.startWalk(phone));
    return (await walk.advance(args, args.patience)) ? walk.boxes : null;
  }

  /** The run's own phone, or one that `connect` returned. */
  private async phone(id: unknown): Promise<GuardedPhone> {
    if (id === undefined) return this.guarded(await this.context.phone());
    const phone = typeof id === "string" && this.phones.get(id);
    if (phone) return phone;
    throw new HarnessError("This script does not hold that phone. Use connect().", "PermissionError");
  }

  private guarded(phone: Phone): GuardedPhone {
    const guarded = this.phones.get(phone.id) ?? new GuardedPhone(phone, this.context);
    this.phones.set(phone.id, guarded);
    return guarded;
  }
}
