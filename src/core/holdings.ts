import { HarnessError } from "../errors.ts";
import { type HeldLease, type LeaseRequest, takeLease } from "../phone/lease.ts";
import type { FoundPhone, Phone } from "../phone/phone.ts";
import { unreachablePhone } from "../phone/unreachable.ts";
import type { RunTrace } from "../processes/types.ts";

interface Holding {
  phone: FoundPhone;
  lease: Promise<HeldLease>;
  held?: HeldLease;
  opened?: Promise<Phone>;
}

/** The phones that one run has leased. A phone is opened only through here, so only under its lease. */
export class Holdings {
  readonly #byPhone = new Map<string, Holding>();
  #trace?: RunTrace;

  constructor(private readonly request: Omit<LeaseRequest, "phone">) {}

  async lease(phone: FoundPhone): Promise<Holding> {
    const holding = this.#byPhone.get(phone.id) ?? { phone, lease: takeLease({ ...this.request, phone: phone.id }) };
    this.#byPhone.set(phone.id, holding);
    try {
      if (!holding.held) {
        holding.held = await holding.lease;
        if (this.#trace) holding.held.track(this.#trace);
      }
      return holding;
    } catch (error) {
      if (!holding.held) this.#byPhone.delete(phone.id);
      throw error;
    }
  }

  async open(phone: FoundPhone): Promise<Phone> {
    const holding = await this.lease(phone);
    this.request.signal.throwIfAborted();
    holding.opened ??= phone.open(this.request.signal).catch((error: unknown) => {
      holding.opened = undefined;
      if (phone.state === "ready" || !(error instanceof HarnessError)) throw error;
      return unreachablePhone(phone.id, phone.state, error);
    });
    return holding.opened;
  }

  held(phoneId: string): FoundPhone {
    const holding = this.#byPhone.get(phoneId);
    if (!holding?.held) throw new HarnessError("That run has just let go of the phone. Try again.");
    return holding.phone;
  }

  track(trace: RunTrace): void {
    this.#trace = trace;
    for (const { held } of this.#byPhone.values()) held?.track(trace);
  }

  /** Resolves when no phone has an operation in flight. The result lists the phones that failed to close. */
  async closePhones(): Promise<unknown[]> {
    const closings = [...this.#byPhone.values()].map(async ({ opened }) => (await opened?.catch(() => {}))?.release());
    return (await Promise.allSettled(closings)).flatMap((end) => (end.status === "rejected" ? [end.reason] : []));
  }

  reserve(): void {
    for (const { held } of this.#byPhone.values()) held?.reserve();
  }

  release(): void {
    for (const { held } of this.#byPhone.values()) held?.release();
    this.#byPhone.clear();
  }
}
