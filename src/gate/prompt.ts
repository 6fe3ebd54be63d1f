import type { Inspection } from "../contracts/inspection.ts";
import type { Chat } from "../contracts/request.ts";
import { visibleLine } from "../visible-text.ts";

/** OpenClaw holds 512 code points in a prompt. */
export const CHAT_LIMIT = 500;
const PHONE_LIMIT = 48;
const REASON_LIMIT = 100;

export function promptTitle(phone: string, phoneOnly: boolean): string {
  return `Run on ${shorten(phone, PHONE_LIMIT)}? ${phoneOnly ? "Phone only" : "Can reach the computer"}`;
}

/** With auto-run on, being asked is the exception, so the prompt gives the reason. */
export function promptText({ shown, shownAgentHelpers, reasons: [reason] }: Inspection, autoRun: boolean): string {
  const lines = [
    autoRun && reason && `Asks because it ${shorten(visibleLine(reason.text), REASON_LIMIT)}:`,
    shownAgentHelpers !== undefined && `New agent_helpers.py:\n${codeSpan(shownAgentHelpers)}\nScript:`,
    codeSpan(shown),
  ];
  return lines.filter(Boolean).join("\n");
}

/** The backticks of code spans are not shown, and fit in what the limit leaves of OpenClaw's 512. */
export const shownLength = (text: string): number => [...text.replaceAll("`", "")].length;

// Chats render Markdown, in which a link or a spoiler would hide part of a script. A shown script has no backtick.
const codeSpan = (shown: string): string => `\`${shown}\``;

/** Why chat cannot carry this prompt, and what the agent can do about it. */
export function chatObstacle(text: string, chat: Chat | undefined): { why: string; advice: string } | undefined {
  if (!chat) {
    return {
      why: "its sender has no way to show a prompt",
      advice: "Ask the owner to open `phone-harness panel`, then send it again for them to answer there.",
    };
  }
  const length = shownLength(text);
  if (length > chat.limit) {
    return {
      why: `its prompt is ${length} characters long and chat shows ${chat.limit}`,
      advice:
        "Split it into shorter scripts: the phone keeps its state between them. " +
        "Or ask the owner to open `phone-harness panel`, which shows any length.",
    };
  }
  if (chat.wouldAlter?.(text)) {
    return {
      why: "chat would mask part of it as a secret, so the owner could not read all of it",
      advice: "Leave out secrets, and rename anything called token, key, secret or password.",
    };
  }
  return undefined;
}

function shorten(text: string, limit: number): string {
  const characters = [...text];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : text;
}
