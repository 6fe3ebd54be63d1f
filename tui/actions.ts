import { access } from "node:fs/promises";
import type { PanelChoice } from "../src/contracts/request.ts";
import type { ToggleName } from "../src/contracts/state.ts";
import type { Model, Question } from "./model.ts";
import { fateOf, GRANT_SCOPES, gist, phoneInFull, TOGGLE_NAMES } from "./words.ts";

/** What a key would do now, or why it can do nothing. */
export type Action = (model: Model) => (() => void) | string;

const UNREAD = "Read to the end first: Space shows the next page.";
const NO_SCREENSHOT = "There is no screenshot yet.";

export const answer =
  (choice: PanelChoice): Action =>
  (model) => {
    const { page, opened } = model;
    if (!page || opened?.kind !== "approval") return "Open a request first: select it under Approvals and press Enter.";
    const { approval } = opened;
    if (!model.isWaiting(approval)) return `Too late: ${fateOf(approval, model.state)}.`;
    if (choice !== "deny" && !approval.choices.includes(choice)) return "This request does not offer that choice.";
    if (choice !== "deny" && page.endShownAt === undefined) return UNREAD;
    return () => {
      page.answered = true;
      model.say("Answering…", "dim");
      model.send({ type: "answer", id: approval.id, choice });
    };
  };

export const trust: Action = (model) => {
  const item = model.opened;
  const isScript = item?.kind === "approval" && item.approval.kind === "script";
  const script = isScript ? item.approval : item?.kind === "run" && "outcome" in item.run ? item.run : undefined;
  if (!script) return "Open a request or a history entry first.";
  if (model.page?.endShownAt === undefined) return UNREAD;
  return ask(model, {
    title: `Trust script ${script.id} on ${phoneInFull(model.state.phones, script.phone)}?`,
    text: [gist(script.code), `${GRANT_SCOPES.trusted.reach} That lasts until you revoke it.`],
    verb: "Trust",
    command: { type: "trust", id: script.id },
  });
};

export const kill: Action = (model) => {
  const run = model.page && model.opened?.kind !== "run" ? undefined : model.currentRun;
  if (!run || "outcome" in run) return "Select a run that is still going.";
  return ask(model, {
    title: `Kill run ${run.id}?`,
    text: [
      `${run.who} on ${phoneInFull(model.state.phones, run.phone)}`,
      gist(run.code),
      "The script stops, with every process that it started.",
    ],
    verb: "Kill",
    command: { type: "kill", id: run.id },
  });
};

export const revoke: Action = (model) => {
  if (model.target?.kind !== "grant") return "Select a grant first.";
  const { id, scope, who, phone, code } = model.target.grant;
  return ask(model, {
    title: `Revoke grant ${id}?`,
    text: [
      `${GRANT_SCOPES[scope].name}: ${code ? gist(code) : who} on ${phoneInFull(model.state.phones, phone)}`,
      "What it covers will ask again.",
    ],
    verb: "Revoke",
    command: { type: "revoke", id },
  });
};

export const toggle =
  (name: ToggleName): Action =>
  (model) => {
    const { value, fixed, detail } = model.state.settings[name];
    if (fixed) return `${TOGGLE_NAMES[name]} cannot be changed here. ${fixed}`;
    const command = { type: "toggle", name, value: !value } as const;
    if (value) return () => model.send(command);
    return ask(model, {
      title: `Turn ${TOGGLE_NAMES[name].toLowerCase()} on?`,
      text: [detail],
      verb: "Turn on",
      command,
    });
  };

export const pause: Action = (model) => () => model.send({ type: "pause", paused: !model.state.paused });

export const takeScreenshot: Action = (model) => () => {
  const { target, currentRun } = model;
  const busyPhone = currentRun && "state" in currentRun ? currentRun.phone : undefined;
  const phone = target?.kind === "phone" ? target.id : target?.kind === "approval" ? target.approval.phone : busyPhone;
  model.showLatestShot("all");
  model.say("Taking a screenshot…", "dim");
  model.send({ type: "screenshot", ...(phone && { phone }) });
};

export const stepScreenshot =
  (by: number): Action =>
  (model) => {
    const next = model.shot && model.shots[model.shots.indexOf(model.shot) + by];
    return next ? () => model.showShot(next) : `There is no ${by < 0 ? "earlier" : "later"} screenshot.`;
  };

export const enlargeScreenshot: Action = (model) => {
  if (model.page?.shows === "picture") return () => model.pages.pop();
  return model.shot ? () => model.open("picture") : NO_SCREENSHOT;
};

export const openScreenshot: Action = (model) => {
  const path = model.shot?.path;
  return path ? () => model.report(openFile(path)) : NO_SCREENSHOT;
};

async function openFile(path: string): Promise<string> {
  await access(path).catch(() => Promise.reject(new Error(`The file is gone: ${path}`)));
  const { default: open } = await import("open");
  const viewer = await open(path);
  return new Promise((resolve, reject) => {
    viewer.once("error", () => reject(new Error(`No program here opens ${path}`)));
    if (viewer.pid !== undefined) resolve(`Sent to your image viewer: ${path}`);
  });
}

const ask = (model: Model, question: Omit<Question, "askedAt">) => (): void => {
  model.question = { ...question, askedAt: performance.now() };
};
