import type { Progress, RunResult, Ticket } from "../contracts/request.ts";
import { allows } from "../contracts/request.ts";
import type { Decision } from "../contracts/state.ts";
import { HarnessError } from "../errors.ts";
import type { Application, Clearance, Gate } from "../gate/gate.ts";
import type { Run } from "./run.ts";

/** A host may clear a call and then never make it, for one when another plugin blocks it. */
const UNCLAIMED_MS = 10 * 60_000;

/**
 * Puts a run before the gate and ties it to the decision. A person's own script has no application.
 * `result` always resolves, whether or not the front end calls `run`.
 */
export function openTicket(
  run: Run,
  gate: Gate,
  application: Application | undefined,
  signal: AbortSignal | undefined,
): { ticket: Ticket; result: Promise<RunResult> } {
  const { id } = run.plan;
  const decided = deferred<Decision>();
  const claimed = deferred<Progress>();
  const onDecided = (decision: Decision): void => {
    run.decide(decision);
    decided.resolve(decision);
  };
  let clearance: Clearance = { inPanelOnly: false, stillStands: () => true };
  if (application) clearance = gate.clear(application, onDecided);
  else onDecided({ answer: "allow-once", by: "person" });

  const cancel = (): void => run.stop("cancelled");
  const watched: AbortSignal[] = [];
  const cancelOn = (source: AbortSignal | undefined): void => {
    if (source?.aborted) cancel();
    source?.addEventListener("abort", cancel);
    if (source) watched.push(source);
  };
  run.stopSignal.addEventListener("abort", () => {
    gate.approvals.cancel(id);
    claimed.resolve({});
  });
  cancelOn(signal);

  const unclaimed = setTimeout(cancel, UNCLAIMED_MS).unref();
  const result = decided.promise
    .then(async (decision) => {
      const progress = allows(decision.answer) ? await claimed.promise : {};
      clearTimeout(unclaimed);
      return run.perform(decision, clearance.stillStands, progress);
    })
    .finally(() => {
      for (const source of watched) source.removeEventListener("abort", cancel);
    });

  let used = false;
  const ticket: Ticket = {
    id,
    prompt: clearance.prompt,
    decided: decided.promise,
    answer(answer, by) {
      // Only a request that was put to chat can be allowed from there.
      if (allows(answer) && !clearance.prompt) return;
      void gate.approvals.answerFromChat(id, { answer, by }).then(() => {
        if (answer === "cancelled" && !used) cancel();
      });
    },
    async run({ signal: runSignal, ...progress } = {}) {
      if (used) throw new HarnessError("That approval has been used. Send the script again.");
      used = true;
      cancelOn(runSignal);
      if (clearance.inPanelOnly) progress.waiting?.("Waiting for the owner to answer in the panel.");
      claimed.resolve(progress);
      return result;
    },
  };
  return { ticket, result };
}

function deferred<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve: (value: Value) => void = () => {};
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
