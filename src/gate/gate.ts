import { describeFinding, type Inspection } from "../contracts/inspection.ts";
import type { Caller, Chat, PanelChoice, Prompt } from "../contracts/request.ts";
import { allows } from "../contracts/request.ts";
import type { Approval, Decision } from "../contracts/state.ts";
import { HarnessError } from "../errors.ts";
import { sameScript } from "../settings/consent.ts";
import type { Settings } from "../settings/settings.ts";
import { digestOf } from "../short-id.ts";
import { APPROVAL_MS, Approvals } from "./approvals.ts";
import { Grants } from "./grants.ts";
import { chatObstacle, promptText, promptTitle } from "./prompt.ts";

export interface GateSurroundings {
  settings(): Settings;
  autoRun(): boolean;
  panelAttached(): boolean;
}

/** An agent's script, inspected. */
export interface Application {
  id: string;
  code: string;
  /** Present when the script needs it. */
  agentHelpers?: string;
  inspection: Inspection;
  confined: boolean;
  phone: { id: string; label: string };
  caller: Caller;
  chat?: Chat;
}

export interface Clearance {
  prompt?: Prompt;
  inPanelOnly: boolean;
  /** False once whatever let the script through unasked has been revoked. */
  stillStands(): boolean;
}

export function refuseStrangers({ standing }: Caller): void {
  if (standing === "stranger") throw new HarnessError("Only the owner can drive the phone. The script did not run.");
}

/** Decides which of an agent's scripts may run, and asks the owner about the rest. */
export class Gate {
  readonly approvals = new Approvals();
  readonly grants = new Grants();
  readonly #approvedHelpers = new Set<string>();
  /** Waiting requests whose conversation is still going on, so that an answer can still become a grant. */
  readonly #grantable = new Map<string, string>();

  constructor(private readonly around: GateSurroundings) {}

  /** Calls `onDecided` exactly once, at once if nobody needs asking. Throws if nobody can be asked. */
  clear(application: Application, onDecided: (decision: Decision) => void): Clearance {
    const { problems } = application.inspection;
    if (problems.length > 0) {
      throw new HarnessError(`The script did not run. Mend this first:\n${problems.map(describeFinding).join("\n")}`);
    }
    const by = this.#standingConsent(application);
    if (!by) return this.#ask(application, onDecided);
    onDecided({ answer: "allow-once", by });
    return { inPanelOnly: false, stillStands: () => this.#standingConsent(application) !== undefined };
  }

  /** Ends one session's grants, or everyone's. A prompt that is still open then counts for its own script alone. */
  endGrants(session?: string): void {
    const ended = (other: string): boolean => session === undefined || other === session;
    this.grants.drop((grant) => ended(grant.session));
    for (const [id, other] of this.#grantable) if (ended(other)) this.#grantable.delete(id);
  }

  #standingConsent({ code, agentHelpers, inspection, confined, phone, caller }: Application): string | undefined {
    if (caller.standing === "unknown" || this.#isNew(agentHelpers)) return undefined;
    if (caller.standing === "owner" && this.grants.covers(caller.session, phone.id, confined)) return "grant";
    if (this.around.settings().trusted.some((script) => sameScript(script, { phone: phone.id, code })))
      return "trusted";
    if (inspection.reasons.length === 0 && this.around.autoRun()) return "auto-run";
    return undefined;
  }

  #isNew(agentHelpers: string | undefined): boolean {
    return agentHelpers !== undefined && !this.#approvedHelpers.has(digestOf(agentHelpers));
  }

  #ask(application: Application, onDecided: (decision: Decision) => void): Clearance {
    const { id, code, inspection, confined, phone, caller } = application;
    const agentHelpers = this.#isNew(application.agentHelpers) ? application.agentHelpers : undefined;
    const shownAgentHelpers = agentHelpers && inspection.shownAgentHelpers;
    const description = promptText({ ...inspection, shownAgentHelpers }, this.around.autoRun());
    const chat = caller.standing === "unknown" ? undefined : application.chat;
    const obstacle = chatObstacle(description, chat);
    if (obstacle && !this.around.panelAttached()) {
      throw new HarnessError(`The script needs approval and did not run: ${obstacle.why}. ${obstacle.advice}`);
    }

    const choices: PanelChoice[] = ["allow-once"];
    if (caller.standing === "owner" && caller.session !== undefined) {
      this.#grantable.set(id, caller.session);
      choices.push("allow-always", ...(confined ? (["allow-phone-only"] as const) : []));
    }
    const askedAt = Date.now();
    const expiresAt = askedAt + APPROVAL_MS;
    const phoneOnly = inspection.reasons.length === 0;
    const approval: Approval = {
      id,
      kind: "script",
      who: caller.label,
      phone: phone.id,
      askedAt,
      expiresAt,
      code,
      agentHelpers,
      phoneOnly,
      confined,
      reasons: inspection.reasons,
      panelOnly: obstacle?.why,
      choices: [...choices, "deny"],
    };
    this.approvals.ask(approval, obstacle ? undefined : chat?.relay, (decision) => {
      this.#remember(approval, decision);
      onDecided(decision);
    });
    return {
      prompt: obstacle ? undefined : { title: promptTitle(phone.label, phoneOnly), description, expiresAt },
      inPanelOnly: obstacle !== undefined,
      stillStands: () => true,
    };
  }

  #remember({ id, who, phone, agentHelpers }: Approval, { answer }: Decision): void {
    const session = this.#grantable.get(id);
    this.#grantable.delete(id);
    if (agentHelpers !== undefined && allows(answer)) this.#approvedHelpers.add(digestOf(agentHelpers));
    if (session !== undefined && (answer === "allow-always" || answer === "allow-phone-only")) {
      this.grants.add({ session, who, phone, scope: answer === "allow-always" ? "all" : "phone-only" });
    }
  }
}
