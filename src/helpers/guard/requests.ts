import type { OpArgs, OpName, OpResult, Point } from "../../phone/phone.ts";

export type Request = { [Name in OpName]: { op: Name; args: OpArgs<Name> } }[OpName];

export type Send = <Name extends OpName>(op: Name, args: OpArgs<Name>) => Promise<OpResult<Name>>;

const QUERY = /^(tree|screen\..+|focus\..+|apps\.(current|list|visible|resolve|home)|url\.resolve|session\.detail)$/;
const SILENT_KEY =
  /^(enter|return|tab|delete|backspace|esc|escape|home|back|recents|menu|up|down|left|right|power|volume(up|down)|search)$/i;

/** Whether a read from before this op is still good after it. A new op is taken to change the screen. */
export function leavesScreenAlone(op: OpName): boolean {
  return QUERY.test(op);
}

/** Whether the script knows after this op which screen it is on. */
export function orients(op: OpName): boolean {
  return /^(tree|screen\.(text|text_pixels|capture)|apps\.launch|url\.open|nav\.home)$/.test(op);
}

/** Whether what the op does depends on what is on the screen. */
export function isAimed(request: Request): boolean {
  return request.op.startsWith("input.") && request.op !== "input.scroll" && !pressesKey(request, "home");
}

export function pressesKey(request: Request, key: string): boolean {
  return request.op === "input.keys" && request.args.combo.trim().toLowerCase() === key;
}

export function pointsOf({ op, args }: Request): Point[] {
  if (op === "input.tap" || op === "input.press" || op === "input.scroll") return [args];
  if (op !== "input.drag") return [];
  return [
    { x: args.x1, y: args.y1 },
    { x: args.x2, y: args.y2 },
  ];
}

/** The keystrokes of an op that writes into a field. Replacing a field's text presses no Enter or Tab. */
export function typedBy({ op, args }: Request): string | undefined {
  if (op === "input.text") return args.s;
  if (op === "input.replace") return "";
  return op === "input.keys" && !SILENT_KEY.test(args.combo.trim()) ? args.combo : undefined;
}
