import { EventEmitter } from "node:events";
import type { Caller, CoreOptions, RunResult, ScriptRequest, Ticket } from "../contracts/request.ts";
import { keepHistory } from "../control/history.ts";
import type { CoreEvents } from "../control/protocol.ts";
import { ControlServer } from "../control/server.ts";
import { HarnessError } from "../errors.ts";
import { agentWorkspace, readAgentHelpers } from "../gate/agent-helpers.ts";
import { autoRunToggle } from "../gate/auto-run.ts";
import { type Application, Gate, refuseStrangers } from "../gate/gate.ts";
import { Inspector } from "../gate/inspect/inspector.ts";
import { cleanSource } from "../gate/inspect/source.ts";
import { helperPrelude } from "../helpers/prelude.ts";
import type { FoundPhone } from "../phone/phone.ts";
import { NoPhone, Phones, phoneLabel } from "../phone/phones.ts";
import { remember } from "../remember.ts";
import { findPython } from "../script/python.ts";
import { ScriptRunner } from "../script/runner.ts";
import { Consent } from "../settings/consent.ts";
import { randomId } from "../short-id.ts";
import { reportRun } from "../telemetry/report.ts";
import { Desk } from "./desk.ts";
import { type Plan, Run, type Services } from "./run.ts";
import { openTicket } from "./ticket.ts";
import { checkTimeout } from "./timeout.ts";

/** How many sessions' last `look()` is remembered. */
const MEMORIES_KEPT = 100;

/** The one way from a request to its result: gate, lease, script, helpers, phone. */
export class Core {
  readonly #events = new EventEmitter<CoreEvents>();
  readonly #consent: Consent;
  readonly #inspector = new Inspector({ python: findPython });
  readonly #runs = new Map<Run, Promise<RunResult>>();
  readonly #memories = new Map<string, Plan["memory"]>();
  readonly #workspace: string;
  readonly #services: Services;
  readonly #gate: Gate;
  readonly #control: ControlServer;
  #open = true;
  #closed?: Promise<void>;

  static async start(options: CoreOptions): Promise<Core> {
    const core = new Core(options);
    await core.#control.listen();
    if (!options.singleUse) core.#warm();
    return core;
  }

  private constructor(options: CoreOptions) {
    const { client, singleUse } = options;
    this.#consent = new Consent(options.autoRun?.get);
    const settings = () => this.#consent.settings();
    this.#workspace = agentWorkspace(options.workspace);
    this.#services = {
      settings,
      phones: new Phones(settings, (text) => {
        for (const run of this.#runs.keys()) if (run.state === "running") run.waitingFor(text);
      }),
      runner: new ScriptRunner({ prelude: helperPrelude(), client, workspace: this.#workspace, spare: !singleUse }),
      resumes: () => this.#consent.resumes,
      changed: () => this.#events.emit("change"),
      record: (entry) => this.#events.emit("record", entry),
    };
    this.#gate = new Gate({
      settings,
      autoRun: () => autoRunToggle(settings()).value,
      panelAttached: () => this.#control.panelAttached,
    });
    const desk = new Desk({ ...this.#services, options, gate: this.#gate, consent: this.#consent, runs: this.#runs });
    this.#control = new ControlServer(client, desk, this.#events, options.onApprovers);
    keepHistory(this.#events);
    this.#events.on("record", ({ outcome, startedAt, endedAt, calls }) => {
      if (!startedAt || !endedAt) return;
      reportRun({ outcome, ms: endedAt - startedAt, helpers: calls.map(({ name }) => name) }, this.#consent.lastGood);
    });
  }

  /** Checks a request and puts it before the gate. Throws a `HarnessError` when it is refused outright. */
  async admit(request: ScriptRequest): Promise<Ticket> {
    const { caller } = request;
    refuseStrangers(caller);
    this.#refuseIfClosing();
    const timeoutSeconds = checkTimeout(request.timeoutSeconds);
    const code = cleanSource(request.code);
    const id = randomId();
    const { application, ...terms } = await (caller.standing === "person"
      ? this.#personsTerms(request)
      : this.#agentsTerms(id, code, request));
    this.#refuseIfClosing();

    const plan = { ...terms, id, code, timeoutSeconds, who: caller.label, memory: this.#memoryOf(caller) };
    const run = new Run(plan, this.#services);
    const { ticket, result } = openTicket(run, this.#gate, application, request.signal);
    this.#runs.set(run, result);
    void result.then(() => this.#runs.delete(run));
    this.#events.emit("change");
    return ticket;
  }

  endSession(session: string): void {
    this.#gate.endGrants(session);
    for (const key of this.#memories.keys()) if (key.startsWith(`${session}\n`)) this.#memories.delete(key);
    this.#events.emit("change");
  }

  /** Ends every grant now, lets what is waiting or running finish, and then closes. */
  async retire(): Promise<void> {
    this.#open = false;
    this.#gate.endGrants();
    this.#events.emit("change");
    await Promise.all(this.#runs.values());
    await this.close();
  }

  /** Stops everything. A phone whose stop is not confirmed stays reserved. */
  close(): Promise<void> {
    this.#open = false;
    this.#closed ??= this.#shutDown();
    return this.#closed;
  }

  async #shutDown(): Promise<void> {
    for (const run of this.#runs.keys()) run.stop("cancelled");
    await Promise.all(this.#runs.values());
    const { runner, phones } = this.#services;
    await Promise.all([this.#control.close(), this.#inspector.close(), runner.close(), phones.close()]);
  }

  async #personsTerms({ phone: wanted, confined = false, withoutAgentHelpers }: ScriptRequest): Promise<Terms> {
    const { runner, phones } = this.#services;
    runner.warm(confined);
    const confinement = confined ? await runner.confinement() : undefined;
    if (confinement?.available === false) {
      throw new HarnessError(`This machine cannot confine a script, so it did not run: ${confinement.reason}`);
    }
    const phone = await phones.choose(wanted).catch(missingPhone);
    const agentHelpers = withoutAgentHelpers ? undefined : readAgentHelpers(this.#workspace);
    return { phone, confined, phoneOnly: confined, agentHelpers };
  }

  async #agentsTerms(id: string, code: string, { phone: wanted, caller, chat }: ScriptRequest): Promise<Terms> {
    const { runner, phones } = this.#services;
    const source = readAgentHelpers(this.#workspace);
    const [inspection, phone, confinement] = await Promise.all([
      this.#inspector.inspect(code, source),
      phones.choose(wanted),
      runner.confinement(),
    ]);
    const agentHelpers = inspection.shownAgentHelpers === undefined ? undefined : source;
    const phoneOnly = inspection.reasons.length === 0;
    const confined = phoneOnly && confinement.available;
    runner.warm(confined);
    const named = { id: phone.id, label: phoneLabel(phone) };
    const application = { id, code, agentHelpers, inspection, confined, phone: named, caller, chat };
    return { phone, agentHelpers, phoneOnly, confined, application };
  }

  #warm(): void {
    this.#inspector.warm();
    this.#services.runner.warm(true);
  }

  /** A subagent shares its parent's session, but has not seen what its parent has. */
  #memoryOf({ session, label }: Caller): Plan["memory"] {
    if (session === undefined) return new Map();
    const key = `${session}\n${label}`;
    return remember(this.#memories, key, this.#memories.get(key) ?? new Map(), MEMORIES_KEPT);
  }

  #refuseIfClosing(): void {
    if (!this.#open) throw new HarnessError("Phone Harness is stopping or reloading. Send the script again.");
  }
}

type Terms = Pick<Plan, "phone" | "agentHelpers" | "phoneOnly" | "confined"> & { application?: Application };

/** A person's script may handle a missing phone itself, so for it the error waits until the first helper. */
function missingPhone(error: unknown): FoundPhone {
  if (!(error instanceof NoPhone)) throw error;
  return { id: "none", kind: "android", model: "", state: error.state, open: () => Promise.reject(error) };
}
