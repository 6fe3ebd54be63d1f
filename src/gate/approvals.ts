import type { Chat, PanelChoice } from "../contracts/request.ts";
import type { Approval, Decision } from "../contracts/state.ts";
import { HarnessError } from "../errors.ts";

export const APPROVAL_MS = 5 * 60_000;

interface Waiting {
  approval: Approval;
  relay: Chat["relay"];
  /** The panel's answer on its way through the host, which decides whether it came first. */
  relaying?: { decision: Decision; done: Promise<void> };
  /** A denial that the host has announced before saying who came first. */
  denial?: Decision;
  settle(decision: Decision): void;
}

/** The requests that wait for the owner. Each is decided once, by whoever answers first. */
export class Approvals {
  readonly #waiting = new Map<string, Waiting>();

  list(): Approval[] {
    return [...this.#waiting.values()].map(({ approval }) => approval);
  }

  /** `onDecided` runs in the same turn as the answer, so that no other request can slip in between. */
  ask(approval: Approval, relay: Chat["relay"], onDecided: (decision: Decision) => void): void {
    const expiry = setTimeout(() => this.#settle(approval.id, { answer: "expired", by: "timeout" }), APPROVAL_MS);
    const settle = (decision: Decision): void => {
      clearTimeout(expiry);
      this.#waiting.delete(approval.id);
      onDecided(decision);
    };
    this.#waiting.set(approval.id, { approval, relay, settle });
  }

  #settle(id: string, decision: Decision): void {
    this.#waiting.get(id)?.settle(decision);
  }

  /** A denied turn can end before the relay does, and must not pass for one that was given up. */
  cancel(id: string): void {
    this.#settle(id, this.#waiting.get(id)?.denial ?? { answer: "cancelled", by: "caller" });
  }

  /** Takes the outcome of a front end's own prompt, which may be the panel's answer coming back. */
  async answerFromChat(id: string, decision: Decision): Promise<void> {
    const waiting = this.#waiting.get(id);
    const relayed = waiting?.relaying?.decision;
    if (waiting && decision.answer === "deny") waiting.denial = relayed?.answer === "deny" ? relayed : decision;
    await waiting?.relaying?.done.catch(() => {});
    this.#settle(id, decision);
  }

  async answerFromPanel(id: string, choice: PanelChoice, by: string): Promise<void> {
    const waiting = this.#waiting.get(id);
    if (!waiting || waiting.relaying) throw new HarnessError(`Request ${id} was answered already, or has expired.`);
    if (!waiting.approval.choices.includes(choice)) {
      throw new HarnessError(`Request ${id} cannot take ${choice}. It takes: ${waiting.approval.choices.join(", ")}.`);
    }
    const decision = { answer: choice, by };
    if (!waiting.relay) return waiting.settle(decision);
    const done = waiting.relay(choice === "allow-phone-only" ? "allow-once" : choice).then(
      (won) => {
        if (!won) throw new HarnessError(`Request ${id} was answered in chat first, or has expired.`);
        this.#settle(id, decision);
      },
      (error: unknown) => {
        // A refusal needs no agreement from the host.
        if (choice !== "deny") throw error;
        this.#settle(id, decision);
      },
    );
    waiting.relaying = { decision, done };
    try {
      await done;
    } finally {
      waiting.relaying = undefined;
    }
  }
}
