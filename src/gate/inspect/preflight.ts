import { closest, distance } from "fastest-levenshtein";
import type { Finding } from "../../contracts/inspection.ts";
import { signature } from "../../helpers/prelude.ts";
import { DIRECTIONS, type HelperSpec, ORIENTATIONS, OTHER_NAMES, type ParamSpec } from "../../helpers/table.ts";
import {
  HELPER_NAMES,
  helperNamed,
  importsHelpers,
  importsUnknownNames,
  isFunctionBody,
  type Script,
} from "./names.ts";
import { callOf, hasUnpacking, is, isWithin, type Node, type NodeOf, type Site, sitesOf, stringOf } from "./tree.ts";

const PROBLEMS_KEPT = 10;
const LONGEST_NAME = 100;
/** With any of these, a script can make or replace a name in a way that its text does not show. */
const DYNAMIC = new Set([
  "exec",
  "eval",
  "globals",
  "locals",
  "vars",
  "setattr",
  "builtins",
  "__builtins__",
  "modules",
  "__main__",
  "__dict__",
  "f_globals",
]);
const CATCH_MISTAKES = new Set(["NameError", "TypeError", "ValueError", "ImportError", "Exception", "BaseException"]);
/** Whatever is below one of these is certain to be evaluated with it. */
const UNCONDITIONAL = new Set([
  "Module",
  "Expr",
  "Assign",
  "Call",
  "keyword",
  "Attribute",
  "Subscript",
  "BinOp",
  "List",
  "Tuple",
  "JoinedStr",
  "FormattedValue",
]);
const CHOICES: Partial<Record<ParamSpec["type"], readonly string[]>> = {
  direction: DIRECTIONS,
  orientation: ORIENTATIONS,
};

/** The mistakes that would fail when the script ran, found before anyone is asked. `given` are names from elsewhere. */
export function preflight(script: Script, given: ReadonlySet<string>): Finding[] {
  const mentions =
    (names: ReadonlySet<string>) =>
    ({ node }: Site) =>
      [node.id, node.attr, node.name].some((name) => typeof name === "string" && names.has(name));
  if (script.sites.some(importsUnknownNames) || script.sites.some(mentions(DYNAMIC))) return [];
  // A function may be called from inside any `try`.
  const expectsMistakes = script.sites.some(({ node }) => is(node, "ExceptHandler") && catchesMistakes(node));

  const problems: Finding[] = [];
  for (const site of script.sites) {
    const text = mistake(site, script, given);
    const isExcused = () =>
      isWithin(site, (node, field) => excuses(node, field) || (expectsMistakes && isFunctionBody(node, field)));
    if (text && !isExcused() && problems.push({ line: site.line, text }) === PROBLEMS_KEPT) break;
  }
  return problems;
}

/** A name with an underscore in front may have been put there by a library, as gettext does with `_`. */
export function isUnknown(name: string, { bound, builtins }: Script): boolean {
  return !bound.has(name) && !builtins.has(name) && !isPreImported(name) && !name.startsWith("_");
}

const isPreImported = (name: string): boolean =>
  HELPER_NAMES.includes(name) || OTHER_NAMES.some((other) => other.name === name);

function mistake(site: Site, script: Script, given: ReadonlySet<string>): string | undefined {
  const { node } = site;
  if (is(node, "alias") && importsHelpers(site.parent?.node)) {
    const exists = isPreImported(node.name) || given.has(node.name) || /^[_*]/.test(node.name);
    return exists ? undefined : `there is no helper ${node.name}.${suggestion(node.name, HELPER_NAMES)}`;
  }
  if (!is(node, "Name") || node.ctx !== "Load" || script.bound.has(node.id) || given.has(node.id)) return undefined;
  const call = callOf(site);
  if (isUnknown(node.id, script)) {
    const hint = call ? suggestion(node.id, HELPER_NAMES) : "";
    // A name that is like no helper may sit in a branch that never runs.
    if (!hint && isWithin(site, (ancestor) => !UNCONDITIONAL.has(ancestor.node))) return undefined;
    return `${node.id} is not defined.${hint || " Define or import it; the skill lists the helpers."}`;
  }
  const helper = helperNamed(node.id);
  const wrong = helper && call && !hasUnpacking(call) && wrongArgument(helper, call);
  return wrong ? `${node.id}() ${wrong} Call it as ${signature(helper)}.` : undefined;
}

function wrongArgument({ params, keywords: takesAny }: HelperSpec, call: NodeOf<"Call">): string | undefined {
  const names = params.map(({ name }) => name);
  if (call.args.length > params.length) return `takes at most ${params.length} arguments, not ${call.args.length}.`;
  const values = new Map<string | null | undefined, Node>(call.args.map((value, index) => [names[index], value]));
  for (const { arg, value } of call.keywords) {
    if (values.has(arg)) return `is given ${arg} twice.`;
    if (!takesAny && arg !== null && !names.includes(arg)) return `has no argument ${arg}.${suggestion(arg, names)}`;
    values.set(arg, value);
  }
  return params.map((param) => wrongValue(param, values.get(param.name))).find(Boolean);
}

function wrongValue({ name, type, default: fallback }: ParamSpec, value: Node | undefined): string | undefined {
  if (!value) return fallback === undefined ? `is missing its argument ${name}.` : undefined;
  if (!is(value, "Constant")) return undefined;
  const text = stringOf(value);
  const choices = CHOICES[type];
  if (choices && text !== undefined && !choices.includes(text.toLowerCase()))
    return `takes ${choices.join(", ")} for ${name}.`;
  if (text !== undefined && ["int", "float", "seconds"].includes(type)) return `takes a number for ${name}.`;
  return type === "str" && ["int", "float"].includes(value.literal) ? `takes a string for ${name}.` : undefined;
}

/** Whether a mistake below this node may be handled by the script, or never evaluated. */
function excuses(node: Node, field: string): boolean {
  if (field === "annotation" || field === "returns" || node.node === "TypeAlias") return true;
  if (field !== "body") return false;
  if (!is(node, "Try")) return node.node === "With" || node.node === "TryStar";
  return node.handlers.some(catchesMistakes);
}

function catchesMistakes({ type }: NodeOf<"ExceptHandler">): boolean {
  return type === null || sitesOf(type).some(({ node }) => is(node, "Name") && CATCH_MISTAKES.has(node.id));
}

function suggestion(typed: string, known: readonly string[]): string {
  if (known.length === 0 || typed.length > LONGEST_NAME) return "";
  const best = closest(typed, known);
  return distance(typed, best) <= Math.max(1, Math.floor(typed.length / 3)) ? ` Did you mean ${best}?` : "";
}
