import { Failure, javaException, type Program } from "../shell/process.ts";
import { keyName, pressKeys, typeText } from "../ui/keys.ts";
import { type Sample, Touch, tap, trace } from "../ui/touch.ts";
import type { Ui } from "../ui/ui.ts";

const SOURCES = ["touchscreen", "keyboard", "mouse", "touchpad", "stylus", "dpad"];
const FRAME_MS = 8;
/** No phone starts one `input` sooner than this after another, so velocities stay possible on the instant profile. */
const LEAST_EVENT_GAP_MS = 25;
/** What the virtual keyboard's key map can produce. */
const TYPABLE = /^[\x20-\x7e\n\t]*$/;

/** The finger that `motionevent DOWN` left on each display, and when it was last heard of. */
const fingers = new WeakMap<Ui, { touch: Touch; seenAt: number }>();

/** Android's InputShellCommand. The system does the work, so a hang-up does not stop it. */
export const input: Program = async (words, { device }) => {
  const args = words.slice(SOURCES.includes(words[0] ?? "") ? 1 : 0);
  if (args[0] === "-d") args.splice(0, 2);
  const command = args.shift() ?? "";
  const { ui, conditions } = device;
  await conditions.spend("input");

  const invalid = (reason: string): Failure => javaException(command, `IllegalArgumentException: ${reason}`);
  const required = (index: number): string => {
    const word = args[index];
    if (word === undefined) throw invalid(`Argument expected after "${words.at(-1)}"`);
    return word;
  };
  const number = (index: number): number => {
    if (!/^-?\d*\.?\d+$/.test(required(index))) throw invalid(`Error: Invalid arguments for command: ${command}`);
    return Number(args[index]);
  };
  const modern = !conditions.faults.oldInput;

  if (command === "tap") {
    tap(ui, number(0), number(1));
  } else if (command === "swipe") {
    const duration = args[4] === undefined || number(4) < 0 ? 300 : number(4);
    if (!Number.isInteger(duration)) throw invalid(`Error: Invalid arguments for command: ${command}`);
    await trace(ui, line({ x: number(0), y: number(1), at: 0 }, { x: number(2), y: number(3), at: duration }));
  } else if (command === "text") {
    const text = required(0).replaceAll("%s", " ");
    if (!TYPABLE.test(text)) throw javaException(command, "NullPointerException: Attempt to get length of null array");
    typeText(ui, text);
  } else if (command === "keyevent") {
    required(0);
    for (const word of args.filter((arg) => !arg.startsWith("--"))) pressKeys(ui, keyName(word));
  } else if (command === "keycombination" && modern) {
    const codes = args.slice(args[0] === "-t" ? 2 : 0);
    const unknown = codes.find((code) => keyName(code) === "UNKNOWN");
    if (unknown) throw invalid(`Unknown keycode: ${unknown}`);
    if (codes.length < 2) throw invalid("keycombination requires at least 2 keycodes");
    pressKeys(ui, ...codes.map(keyName));
  } else if (command === "motionevent" && modern) {
    const action = required(0).toUpperCase();
    if (action === "CANCEL") fingers.delete(ui);
    else if (["DOWN", "MOVE", "UP"].includes(action)) motionEvent(ui, action, number(1), number(2));
    else throw invalid(`Unknown action: ${args[0]}`);
  } else {
    throw new Failure(`Error: Unknown command: ${command}\nUsage: input [<source>] <command> [<arg>...]`);
  }
  return 0;
};

function line(from: Sample, to: Sample): Sample[] {
  const steps = Math.min(Math.ceil(to.at / FRAME_MS), 2000);
  const between = Array.from({ length: steps }, (_, step) => ({
    x: from.x + ((to.x - from.x) * step) / steps,
    y: from.y + ((to.y - from.y) * step) / steps,
    at: (to.at * step) / steps,
  }));
  return [from, ...between.slice(1), to];
}

function motionEvent(ui: Ui, action: string, x: number, y: number): void {
  const now = performance.now();
  if (action === "DOWN") fingers.set(ui, { touch: new Touch(ui, { x, y, at: 0 }), seenAt: now });
  const finger = fingers.get(ui);
  if (!finger || action === "DOWN") return;
  const sample = { x, y, at: finger.touch.last.at + Math.max(LEAST_EVENT_GAP_MS, now - finger.seenAt) };
  finger.seenAt = now;
  if (action === "MOVE") {
    finger.touch.move(sample);
  } else {
    fingers.delete(ui);
    finger.touch.lift(sample);
  }
}
