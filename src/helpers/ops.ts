import { HarnessError } from "../errors.ts";
import type { OpName } from "../phone/phone.ts";
import { launch, openUrl } from "./apps.ts";
import { type ArgumentsOf, checkCall } from "./arguments.ts";
import { withSaneSteps } from "./gestures.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { listed, nearest, quoted } from "./matching.ts";
import { saveCapture } from "./pictures.ts";
import { readBoxes, readPixels } from "./reading.ts";
import { OP_TABLE } from "./table.ts";
import { hasTesseract } from "./tesseract.ts";
import { typeText } from "./typing.ts";

type PublicOp = (typeof OP_TABLE)[number]["name"];

const OP_NAMES = OP_TABLE.map((op) => op.name);

/** The ops that are more than the driver's op of the same name. */
const ADAPTED: { [Name in PublicOp]?: (phone: GuardedPhone, args: ArgumentsOf<Name>) => Promise<unknown> } = {
  "screen.capture": (phone, { path }) => saveCapture(phone, path),
  "screen.text": (phone, args) => readBoxes(phone, args.min_confidence),
  "screen.text_pixels": (phone, args) => readPixels(phone, args.min_confidence),
  "input.drag": (phone, args) => phone.send("input.drag", withSaneSteps(args)),
  "input.scroll": (phone, args) => phone.send("input.scroll", withSaneSteps(args)),
  "input.text": typeText,
  "apps.launch": launch,
  "url.open": openUrl,
  raw: shell,
};

/** Serves a script's `send`. Only the public vocabulary can be named. */
export async function sendOp(phone: GuardedPhone, name: string, keywords: unknown): Promise<unknown> {
  const op = OP_TABLE.find((op) => op.name === name);
  if (!op) {
    const advice = `There is no such op; the nearest are ${listed(nearest(OP_NAMES, name))}.`;
    throw phone.unsupported(quoted(name).slice(1, -1), advice);
  }
  const args = checkCall(op, keywords, phone.context.phoneOnly) as never;
  const adapted = ADAPTED[op.name];
  return adapted ? adapted(phone, args) : phone.send(op.name, args);
}

export async function supportedOps(phone: GuardedPhone): Promise<string[]> {
  const fromPixels = !phone.offers("screen.text_pixels") && phone.offers("screen.capture") && (await hasTesseract());
  const made: Partial<Record<OpName, boolean>> = {
    "screen.text": phone.offers("tree") || phone.offers("screen.text_pixels") || fromPixels,
    "screen.text_pixels": fromPixels,
  };
  return OP_NAMES.filter((op) => phone.offers(op) || made[op]);
}

/** Binary output travels as base64. */
export async function shell(phone: GuardedPhone, { cmd, binary, timeout }: ArgumentsOf<"raw">): Promise<string> {
  // An empty command would open an interactive shell and wait for ever.
  if (cmd.trim() === "") throw new HarnessError("The shell command is empty.", "ValueError");
  return (await phone.send("raw", { cmd, timeout })).toString(binary ? "base64" : "utf8");
}
