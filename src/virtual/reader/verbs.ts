import { messageOf } from "../../errors.ts";
import { screenshot } from "../ui/screenshot.ts";
import { heightOf, widthOf } from "../ui/view.ts";
import { focusedWindow, keyboardArea } from "../ui/windows.ts";
import { gesture, input } from "./inject.ts";
import { errorHeaders, type Headers, LateRefusal, Refusal, type Reply, type Session } from "./protocol.ts";
import { snapshot } from "./snapshot.ts";

export const OPTIONAL_VERBS = ["input", "screenshot", "focus", "snapshot-immediate", "snapshot-short-idle"];

export async function answer(session: Session, verb: string, payload: string): Promise<Reply> {
  const offered = !OPTIONAL_VERBS.includes(verb) || session.optionalVerbs.includes(verb);
  try {
    const { headers, body } = await dispatch(session, offered ? verb : "", payload);
    return { headers: { ok: true, ...headers }, body };
  } catch (error) {
    const type = error instanceof Refusal ? `java.lang.${error.type}` : "org.json.JSONException";
    const harmless = offered && verb === "input" && !(error instanceof LateRefusal);
    return { headers: { ...errorHeaders(type, messageOf(error)), ...(harmless && { injected: false }) } };
  }
}

async function dispatch(session: Session, verb: string, payload: string): Promise<Reply> {
  const json = (): unknown => JSON.parse(Buffer.from(payload, "base64").toString());
  const idleTimeout = session.setting("waitForIdleTimeoutMs", 500);
  switch (verb) {
    case "snapshot":
      return snapshot(session, idleTimeout);
    case "snapshot-short-idle":
      return snapshot(session, Math.min(idleTimeout, 100));
    case "snapshot-immediate":
      return snapshot(session, 0);
    case "input":
      return { headers: await input(session, json()) };
    case "gesture":
      return { headers: await gesture(session, json()) };
    case "screenshot":
      return { headers: { payloadBase64: (await screenshot(session.device.ui, "png")).toString("base64") } };
    case "focus":
    case "viewport":
      await session.device.conditions.spend("readerCall");
      return { headers: verb === "focus" ? focus(session) : viewport(session) };
    default:
      throw new Refusal("IllegalArgumentException", "unknown session command");
  }
}

function focus({ device: { ui } }: Session): Headers {
  const window = focusedWindow(ui);
  return ui.asleep ? {} : { windowType: window.type, focusedPackage: window.package };
}

function viewport({ device: { ui } }: Session): Headers {
  const { frame } = focusedWindow(ui).root;
  const keys = keyboardArea(ui);
  const keyboard = { keyboardX: 0, keyboardY: keys.top, keyboardWidth: widthOf(keys), keyboardHeight: heightOf(keys) };
  return { x: frame.left, y: frame.top, width: widthOf(frame), height: heightOf(frame), ...(ui.keyboard && keyboard) };
}
