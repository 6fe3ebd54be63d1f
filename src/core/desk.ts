import type { HostFacts } from "../contracts/host-facts.ts";
import type { CoreOptions, PanelChoice } from "../contracts/request.ts";
import { allows } from "../contracts/request.ts";
import type { Approval, Run as RunView } from "../contracts/state.ts";
import type { Controlled, CoreCommand, CoreSnapshot } from "../control/protocol.ts";
import { HarnessError, messageOf } from "../errors.ts";
import { autoRunToggle } from "../gate/auto-run.ts";
import type { Gate } from "../gate/gate.ts";
import type { ProcessUsage } from "../processes/types.ts";
import { AUTO_RUN_DIGEST, type Consent, type Relaxation } from "../settings/consent.ts";
import { writeSettings } from "../settings/settings.ts";
import { telemetryToggle } from "../settings/telemetry.ts";
import { idOf } from "../short-id.ts";
import type { Run, Services } from "./run.ts";

const OUTPUT_SHOWN = 4000;
const CALLS_SHOWN = 50;

interface Parts extends Services {
  options: CoreOptions;
  gate: Gate;
  consent: Consent;
  runs: ReadonlyMap<Run, unknown>;
}

/** A core as its panels see and steer it. */
export class Desk implements Controlled {
  readonly #usage = new WeakMap<Run, ProcessUsage[]>();
  readonly #startedAt = Date.now();
  #unconfinable?: string;
  #host?: HostFacts;

  constructor(private readonly core: Parts) {}

  snapshot(): CoreSnapshot {
    const { options, gate, consent } = this.core;
    const notices = options.notices?.() ?? [];
    try {
      consent.settings();
    } catch (error) {
      notices.push(`No script can run. ${messageOf(error)}`);
    }
    const settings = consent.lastGood;
    const classifierAutoRun = autoRunToggle(settings, options.autoRun?.source);
    if (this.#unconfinable) {
      const warning = `Scripts cannot be confined here, so auto-run rests on the allow-list alone: ${this.#unconfinable}`;
      classifierAutoRun.detail += ` ${warning}`;
      if (classifierAutoRun.value) notices.push(warning);
    }
    return {
      approvals: [...gate.approvals.list(), ...consent.unconfirmed().map((change) => this.#asApproval(change))],
      runs: this.#runs().map((run) => this.#view(run)),
      grants: gate.grants.list(),
      settings: { telemetry: telemetryToggle(settings), classifierAutoRun },
      host: this.#host,
      hostKeepsAutoRun: options.autoRun !== undefined,
      paused: settings.paused,
      blockedApps: settings.blockedApps,
      notices,
    };
  }

  async measure(): Promise<void> {
    const { options, runner, changed } = this.core;
    const traced = this.#runs().flatMap((run) => (run.trace ? [{ run, trace: run.trace }] : []));
    if (traced.length > 0) {
      const { processTrees } = await import("../processes/usage.ts");
      const trees = await processTrees(traced.map(({ trace }) => trace));
      for (const [index, { run }] of traced.entries()) this.#usage.set(run, trees[index] ?? []);
      changed();
    }
    const confinement = options.singleUse ? undefined : await runner.confinement();
    if (confinement?.available === false) this.#unconfinable = confinement.reason;
  }

  async obey(command: CoreCommand): Promise<void> {
    const { gate, consent, options, changed } = this.core;
    try {
      switch (command.type) {
        case "answer":
          return await this.#answer(command.id, command.choice, command.by);
        case "kill":
          return this.#run(command.id).stop("killed");
        case "screenshot":
          await this.#run(command.id).captureForOwner(command.phone);
          return;
        case "revoke":
          if (!gate.grants.drop(({ id }) => id === command.id)) throw new HarnessError("That grant has ended already.");
          return;
        case "confirm":
          return consent.confirm(command.digests);
        case "examine":
          this.#host = await options.examine?.();
          return;
        case "auto-run":
          await options.autoRun?.set(command.value);
          return consent.confirm(command.value ? [AUTO_RUN_DIGEST] : []);
      }
    } finally {
      changed();
    }
  }

  async #answer(id: string, choice: PanelChoice, by: string): Promise<void> {
    const { consent, gate, options } = this.core;
    const change = consent.unconfirmed().find(({ digest }) => idOf(digest) === id);
    if (!change) return gate.approvals.answerFromPanel(id, choice, by);
    if (allows(choice)) consent.confirm([change.digest]);
    else if (options.autoRun && change.digest === AUTO_RUN_DIGEST) await options.autoRun.set(false);
    else await writeSettings(change.undo);
  }

  #runs(): Run[] {
    return [...this.core.runs.keys()].filter(({ log }) => log.facts.decision && allows(log.facts.decision.answer));
  }

  #run(id: string): Run {
    const run = this.#runs().find(({ plan }) => plan.id === id);
    if (!run) throw new HarnessError(`Run ${id} has ended already.`);
    return run;
  }

  #view(run: Run): RunView {
    const { facts } = run.log;
    return {
      ...facts,
      output: facts.output.slice(-OUTPUT_SHOWN),
      calls: facts.calls.slice(-CALLS_SHOWN),
      state: run.state,
      timeoutSeconds: run.plan.timeoutSeconds,
      processes: this.#usage.get(run) ?? [],
    };
  }

  #asApproval({ digest, text }: Relaxation): Approval {
    return {
      id: idOf(digest),
      kind: "setting",
      who: (digest === AUTO_RUN_DIGEST && this.core.options.autoRun?.source) || "settings.json",
      phone: "",
      askedAt: this.#startedAt,
      expiresAt: null,
      code: text,
      phoneOnly: false,
      confined: false,
      reasons: [{ line: 0, text: "appeared on disk while this core was running; denying puts the file back" }],
      choices: ["allow-once", "deny"],
    };
  }
}
