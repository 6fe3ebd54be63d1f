import { describeFinding, type Inspection } from "../contracts/inspection.ts";
import { messageOf } from "../errors.ts";
import { agentWorkspace, readAgentHelpers } from "../gate/agent-helpers.ts";
import { autoRunToggle } from "../gate/auto-run.ts";
import { Inspector } from "../gate/inspect/inspector.ts";
import { cleanSource } from "../gate/inspect/source.ts";
import { CHAT_LIMIT, promptText, shownLength } from "../gate/prompt.ts";
import { findPython } from "../script/python.ts";
import { readSettings } from "../settings/settings.ts";
import { visibleText } from "../visible-text.ts";
import { type JsonOption, print } from "./action.ts";
import { readScript } from "./script-input.ts";

export async function check(file: string | undefined, options: JsonOption): Promise<void> {
  const inspection = await inspect(await readScript(file));
  const length = shownLength(promptText(inspection, autoRunToggle(readSettings()).value));
  const reasons = inspection.reasons.map(describeFinding);
  const problems = inspection.problems.map(describeFinding);
  const phoneOnly = reasons.length === 0;
  const fitsChat = length <= CHAT_LIMIT;
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [title, ...items.map((item) => `  ${item}`)] : [];

  print(options, { phoneOnly, reasons, problems, shown: inspection.shown, fitsChat }, () =>
    visibleText(
      [
        ...list("It would go back to the agent:", problems),
        ...(phoneOnly ? ["Phone-only."] : list("Not phone-only:", reasons)),
        `${fitsChat ? "It fits" : "It is too long for"} a chat prompt (${length} of ${CHAT_LIMIT} characters):`,
        inspection.shown,
      ].join("\n"),
    ),
  );
  if (problems.length > 0) process.exitCode = 1;
}

async function inspect(script: string): Promise<Inspection> {
  let code: string;
  try {
    code = cleanSource(script);
  } catch (error) {
    return { problems: [{ line: 0, text: messageOf(error) }], reasons: [{ line: 0, text: "is no script" }], shown: "" };
  }
  const inspector = new Inspector({ python: findPython });
  return inspector.inspect(code, readAgentHelpers(agentWorkspace())).finally(() => inspector.close());
}
