import type { Action, Assignments } from "./apps.ts";
import type { Ui } from "./ui.ts";
import type { Scope } from "./view.ts";

/** Does what a control says, once the app has had its time to react. */
export function perform(ui: Ui, action: Action, scope: Scope = {}): void {
  ui.emitEvent();
  void ui.react(() => apply(ui, action, scope), action.launch ? "launch" : "hold");
}

function apply(ui: Ui, action: Action, scope: Scope): void {
  const { values } = ui;
  const filled = (assignments: Assignments = {}): [string, string][] =>
    Object.entries(assignments).map(([key, template = ""]) => [key, ui.fill(template, scope)]);

  for (const [key, line] of filled(action.addLine)) values.set(key, [...ui.lines(key), line].join("\n"));
  for (const [key, line] of filled(action.removeLine)) {
    const kept = ui.lines(key).filter((other) => other !== line);
    values.set(key, kept.join("\n"));
  }
  for (const [key, value] of filled(action.set)) values.set(key, value);
  if (action.toggle) values.set(action.toggle, ui.isOn(action.toggle) ? "" : "on");
  if (action.calculate) values.set(action.calculate, calculate(ui.value(action.calculate)));
  for (let closed = 0; closed < (action.back ?? 0); closed++) ui.back();
  if (action.open) ui.open(action.open);
  if (action.launch) ui.launch(action.launch);
}

function calculate(formula: string): string {
  let sum = 0;
  for (const term of formula.split(/(?=[+−])/)) {
    let product = 1;
    for (const factor of term.replace("−", "-").split(/(?=[×÷])/)) {
      const number = Number.parseFloat(factor.replace(/^[×÷]/, ""));
      product = factor.startsWith("÷") ? product / number : product * number;
    }
    sum += product;
  }
  return Number.isFinite(sum) ? String(Number(sum.toPrecision(12))).replace("-", "−") : "Error";
}
