import type { RunResult, Ticket } from "../contracts/request.ts";
import { Core } from "../core/core.ts";
import { toolContent } from "../core/tool.ts";
import { say } from "../dialogue.ts";
import { HarnessError } from "../errors.ts";
import { CHAT_LIMIT } from "../gate/prompt.ts";
import { VIRTUAL_PHONE } from "../phone/phones.ts";
import { relaxations } from "../settings/consent.ts";
import { readSettings } from "../settings/settings.ts";
import { visibleText } from "../visible-text.ts";
import { interruption, UsageError } from "./action.ts";
import { DEMO_STEPS, type DemoStep } from "./demo-steps.ts";
import { onTerminal, openPanel } from "./panel.ts";

const CALLER = { standing: "owner", label: "demo agent", session: "demo" } as const;
const LISTED = { id: VIRTUAL_PHONE, kind: "virtual", model: "Virtual phone", state: "ready" } as const;

/** A scripted agent on the virtual phone, through the same gate as any other. */
export async function demo({ yes }: { yes?: boolean }): Promise<void> {
  if (!yes && !onTerminal()) throw new UsageError("The demo needs a terminal to ask you. Without one, add --yes.");
  const guide = { text: "" };
  const core = await Core.start({ client: "demo", notices: () => (guide.text ? [guide.text] : []) });
  try {
    await (yes ? narrate(core, interruption()) : askInPanel(core, guide));
  } finally {
    await core.close();
  }
}

async function askInPanel(core: Core, guide: { text: string }): Promise<void> {
  const before = readSettings();
  const left = new AbortController();
  const ask = (step: DemoStep): Promise<Ticket> => {
    guide.text = `Demo: the agent wants to ${step.purpose}. That is worth ${step.worth}.`;
    return request(core, step, left.signal);
  };
  // The first request is made before the panel opens, so that a missing Python is a plain message.
  const first = await ask(DEMO_STEPS[0]);
  const agent = async (): Promise<void> => {
    await first.run();
    for (const step of DEMO_STEPS.slice(1)) await (await ask(step)).run();
    guide.text = "The demo is over: q quits.";
  };
  const acting = agent().catch((error: unknown) => (left.signal.aborted ? undefined : error));
  await openPanel(async () => ({ phones: [LISTED], problems: [] })).finally(() => left.abort());
  const failure = await acting;
  const after = readSettings();
  const lasting = relaxations(before, after).map(({ text }) => text);
  if (after.paused) lasting.push("Pause all scripts");
  if (lasting.length > 0)
    say(`These outlast the demo; \`phone-harness panel\` can undo them:\n${indent(lasting.join("\n"))}`);
  if (failure) throw failure;
}

async function narrate(core: Core, signal: AbortSignal): Promise<void> {
  const tell = (text: string): boolean => process.stdout.write(`${visibleText(text)}\n`);
  for (const step of DEMO_STEPS.filter(({ worth }) => worth !== "killing")) {
    const ticket = await request(core, step, signal);
    const answer = step.worth === "denying" ? "deny" : "allow-once";
    tell(`The agent wants to ${step.purpose}.`);
    if (ticket.prompt)
      tell(indent(`${ticket.prompt.title}\n${ticket.prompt.description}\nAnswered for you: ${answer}`));
    ticket.answer(answer, "command");
    const result = await ticket.run({ waiting: tell });
    tell(`The agent gets:\n${indent(await asText(result))}\n`);
    if (result.outcome !== (answer === "deny" ? "denied" : "ok")) throw new HarnessError("The demo stopped early.");
  }
  tell("Leave out --yes to answer these yourself, in the panel.");
}

function request(core: Core, { code }: DemoStep, signal: AbortSignal): Promise<Ticket> {
  return core.admit({ code, phone: VIRTUAL_PHONE, caller: CALLER, chat: { limit: CHAT_LIMIT }, signal });
}

async function asText(result: RunResult): Promise<string> {
  const blocks = await toolContent(result);
  return blocks.map((block) => (block.type === "text" ? block.text.trimEnd() : "[the image]")).join("\n");
}

const indent = (text: string): string => text.replace(/^/gm, "  ");
