import { bindingsFor, KEYS } from "../keys.ts";
import type { Model } from "../model.ts";
import { bold, dim, FILL, type Line, type Tone, toned, widthOf, wrap } from "../text.ts";
import { coreName, count, lostCores } from "../words.ts";

const CORES_NAMED = 2;
const MESSAGE_ROWS = 3;

export function headerLines({ state, options }: Model, width: number): Line[] {
  const connected = state.cores.filter((core) => core.connected);
  const lost = lostCores(state);
  const names =
    connected.length > CORES_NAMED ? count(connected.length, "connection") : connected.map(coreName).join(", ");
  const absent =
    lost.length > 0 ? toned("bad", "✗ not connected") : toned("warn", "○ waiting for a Gateway or an MCP client");
  const banner = (tone: Tone, text: string): Line => [toned(tone, ` ${text}`.padEnd(width))];
  const title: Line = [
    bold(" Phone Harness  "),
    ...(connected.length > 0 ? [toned("good", "● "), dim(names)] : [absent]),
    FILL,
    options.readOnly ? dim("read-only ") : "",
    state.settings.telemetry.value ? toned("warn", "telemetry on  ") : "",
    state.settings.classifierAutoRun.value ? toned("warn", "auto-run on  ") : "",
    state.notices.length > 0 ? toned("warn", `${count(state.notices.length, "notice")} `) : "",
    state.approvals.length > 0 ? toned("notice", ` ${state.approvals.length} waiting `) : "",
  ];
  return [
    title,
    ...(state.paused
      ? [banner("notice", `PAUSED  Scripts hold at their next action. ${KEYS.pause.keys[0]} resumes.`)]
      : []),
    ...(lost.length > 0 ? [banner("alarm", `LOST ${lost.map(coreName).join(", ")}. Waiting for it to return.`)] : []),
  ];
}

/** The latest message, then the keys that can be used now. */
export function footerLines(model: Model, width: number): Line[] {
  const message = wrap([" ", model.message ?? ""], width, [" "]).slice(0, MESSAGE_ROWS);
  if (model.question)
    return [...message, [...hint("Left/Right", "choose"), ...hint("Enter", "confirm"), ...hint("Esc", "cancel")]];
  if (model.search?.typing) return [[` /${model.search.text}▏`], [...hint("Enter", "keep"), ...hint("Esc", "cancel")]];

  const always = [...hint("?", "help"), ...hint("q", "quit")];
  const hints: Line = [];
  for (const binding of bindingsFor(model)) {
    const [key = ""] = binding.keys;
    if (!binding.label || typeof binding.action(model, key) === "string") continue;
    const next = hint(key, binding === KEYS.pause && model.state.paused ? "resume" : binding.label);
    if (widthOf([...hints, ...next, ...always]) < width) hints.push(...next);
  }
  return [...message, [...hints, FILL, ...always]];
}

const hint = (key: string, label: string): Line => [toned("key", ` ${key}`), dim(` ${label} `)];
