import { setTimeout as sleep } from "node:timers/promises";
import { obey } from "../../src/control/commands.ts";
import { codeOf, numberIn, PHONES } from "./plan.ts";
import { PATIENCE_MS } from "./rig.ts";

const POLL_MS = 20;

/**
 * Sends scripts and answers for them as planned. It writes on each script what it consented to (`consented`) and what
 * came back (`result`), from its own actions alone.
 */
export class Owner {
  /** When the prompt that was answered with "always" appeared, by session and phone. */
  #granted = new Map();
  #revoked = new Map();
  #allRevoked = 0;

  constructor(private rig) {}

  async send(script, session) {
    const { rig } = this;
    await rig.up;
    const { deaths } = rig;
    const sessionKey = `agent:main:soak-${session}`;
    const phone = rig.phones[(session + script.phoneShift) % PHONES].address;
    const grant = `${sessionKey} ${phone}`;
    const granted = this.#granted.get(grant) > Math.max(this.#allRevoked, this.#revoked.get(grant) ?? 0);
    Object.assign(script, { phone, grant, granted, consented: granted });

    const args = { code: codeOf(script, rig.witness), phone, timeout_s: script.end === "timeout" ? 0.4 : 120 };
    const call = rig
      .request("tools.invoke", { name: "phone_exec", args, sessionKey, confirm: true })
      .catch((error) => ({ error }))
      .then(({ output, error }) => {
        script.result = { ...output?.details, text: output?.content[0].text ?? error.message };
      });
    await Promise.all([call, this.#attend(script)]);
    script.sawDeath = rig.deaths !== deaths;
  }

  /** Runs something that ends grants: this one, or else all of them. One made meanwhile may outlast it. */
  async revoking(action, grant) {
    const began = performance.now();
    await action();
    if (grant) this.#revoked.set(grant, began);
    else this.#allRevoked = began;
  }

  async #attend(script) {
    const { rig } = this;
    const isIt = ({ code }) => numberIn(code) === script.number;
    const deadline = Date.now() + PATIENCE_MS;
    while (!script.result) {
      if (Date.now() > deadline) throw new Error(`No result for ${JSON.stringify(script)}`);
      const { approvals, runs } = rig.panel.state();
      const prompt = rig.prompts.get(script.number);
      const approval = approvals.find(isIt);
      const run = runs.find(isIt);
      if (prompt && !script.asked) await this.#answerPrompt(script, prompt, approval);
      else if (approval?.panelOnly) await this.#answerInPanel(script, approval);
      else if (script.end === "kill" && run && (run.state === "running" || script.delayMs % 4 === 0)) {
        await sleep(script.delayMs);
        await this.#press({ type: "kill", id: run.id });
      }
      await sleep(POLL_MS);
    }
  }

  async #answerPrompt(script, prompt, approval) {
    const inChat = (decision) =>
      this.rig.request("approval.resolve", { id: prompt.id, kind: "plugin", decision }).catch(() => ({}));
    const inPanel = (choice) => approval && this.#press({ type: "answer", id: approval.id, choice });
    if (script.route === "race") {
      const [chat] = await Promise.all([sleep(script.delayMs).then(() => inChat("deny")), inPanel("allow-once")]);
      this.#note(script, approval && !chat.applied ? "allow-once" : "deny");
    } else {
      this.#note(script, script.answer, prompt.at);
      if (!(script.route === "panel" && (await inPanel(script.answer)))) await inChat(script.answer);
    }
  }

  async #answerInPanel(script, { id }) {
    this.#note(script, script.answer, performance.now());
    await this.#press({ type: "answer", id, choice: script.answer });
  }

  /** An answer overrules a grant: a script that was denied must not run, whatever else was allowed. */
  #note(script, answer, promptedAt) {
    Object.assign(script, { asked: true, consented: answer !== "deny" });
    if (answer === "allow-always") this.#granted.set(script.grant, promptedAt);
  }

  /** Whether the panel's command was taken. It may not be: the panel crashes, and runs end by themselves. */
  #press(command) {
    return obey(this.rig.panel, command, "panel").then(Boolean, () => false);
  }
}
