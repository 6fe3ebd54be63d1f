import type { Chat, PanelChoice } from "../contracts/request.ts";
import type { Approval, Decision } from "../contracts/state.ts";
import { HarnessError } from "../errors.ts";

export const APPROVAL_MS = 5 * 60_000;

interface Waiting {
  approval: Approval;
  relay: Chat["relay"];
  /** The panel's answer on its way through the host, which decides whether it came first. */
  relaying?: Promise<void>;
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
    const expiry = setTimeout(() => this.settle(approval.id, { answer: "expired", by: "timeout" }), APPROVAL_MS);
    const settle = (decision: Decision): void => {
      clearTimeout(expiry);
      this.#waiting.delete(approval.id);
      onDecided(decision);
    };
    this.#waiting.set(approval.id, { approval, relay, settle });
  }

  settle(id: string, decision: Decision): void {
    this.#waiting.get(id)?.settle(decision);
  }

  /** Takes the outcome of a front end's own prompt, which may be the panel's answer coming back. */
  async answerFromChat(id: string, decision: Decision): Promise<void> {
    await this.#waiting.get(id)?.relaying?.catch(() => {});
    this.settle(id, decision);
  }

  async answerFromPanel(id: string, choice: PanelChoice, by: string): Promise<void> {
    const waiting = this.#waiting.get(id);
    if (!waiting || waiting.relaying) throw new HarnessError(`Request ${id} was answered already, or has expired.`);
    if (!waiting.approval.choices.includes(choice)) {
      throw new HarnessError(`Request ${id} cannot take ${choice}. It takes: ${waiting.approval.choices.join(", ")}.`);
    }
    const decision = { answer: choice, by };
    if (!waiting.relay) return waiting.settle(decision);
    waiting.relaying = waiting.relay(choice === "allow-phone-only" ? "allow-once" : choice).then(
      (won) => {
        if (!won) throw new HarnessError(`Request ${id} was answered in chat first, or has expired.`);
        this.settle(id, decision);
      },
      (error: unknown) => {
        // A refusal needs no agreement from the host.
        if (choice !== "deny") throw error;
        this.settle(id, decision);
      },
    );
    try {
      await waiting.relaying;
    } finally {
      waiting.relaying = undefined;
    }
  }
}
