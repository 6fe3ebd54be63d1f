import type { Finding } from "../../contracts/inspection.ts";
import { OPS, OTHER_NAMES, PHONE_ATTRIBUTES } from "../../helpers/table.ts";
import { ATTRIBUTES, BUILTINS, isErrorClass, SYNTAX } from "./allowed.ts";
import { HELPERS_MODULE, helperNamed, importsHelpers, namesBoundAt, type Script } from "./names.ts";
import { callOf, hasUnpacking, is, isNone, type NodeOf, type Site, stringOf } from "./tree.ts";

// Each reason completes the sentence "It asks because it ...".

const REASONS_KEPT = 100;
const KEYWORDS: Record<string, string> = { With: "a with statement", ClassDef: "a class" };
const DUNDER = /^__\w+__$/;
const LONGEST_TEMPLATE = 1000;
/** A replacement field that reads an attribute, as `{0.x}` and `{0[a].x}` do. */
const ATTRIBUTE_FIELD = /\{(\[[^\]]*\]|[^{}:![])*\./;

/** Why a script is not phone-only: one finding for each thing in it that is not on the allow-list. */
export function classify(script: Script): Finding[] {
  const findings = new Map<string, Finding>();
  for (const site of script.sites) {
    const text = objection(site, script);
    if (text) findings.set(`${site.line} ${text}`, { line: site.line, text });
  }
  return [...findings.values()].sort((a, b) => a.line - b.line).slice(0, REASONS_KEPT);
}

function objection(site: Site, script: Script): string | undefined {
  const { node } = site;
  // The parts of a statement, such as `withitem`, are named in lower case and add nothing to its own reason.
  const isPart = /^[a-z]/.test(node.node) && site.parent && !SYNTAX.has(site.parent.node.node);
  if (!SYNTAX.has(node.node))
    return isPart ? undefined : `uses ${KEYWORDS[node.node] ?? `Python's ${node.node} syntax`}`;
  if (is(node, "alias")) return importObjection(site, node);
  const internal = [...namesBoundAt(site), node.id, node.attr, stringOf(node)].find(
    (name) => typeof name === "string" && DUNDER.test(name),
  );
  if (internal) return `uses Python internals (${internal})`;
  if (is(node, "Attribute")) return attributeObjection(site, node);
  if (!is(node, "Name") || !script.outerReads.has(node)) return undefined;
  const isBarred = script.builtins.has(node.id) && !BUILTINS.has(node.id) && !isErrorClass(node.id);
  return isBarred ? `${verb(site)} ${node.id}()` : helperObjection(site, node.id);
}

function importObjection(site: Site, { name, asname }: NodeOf<"alias">): string | undefined {
  const statement = site.parent?.node;
  if (!is(statement, "ImportFrom")) return name === HELPERS_MODULE ? undefined : `imports ${name}`;
  const module = ".".repeat(statement.level) + (statement.module ?? "");
  if (module === "phone_harness" && name === "helpers") return undefined;
  if (!importsHelpers(statement)) return `imports from ${module}`;
  const isPhoneName = helperNamed(name)?.reachesHost === false || otherName(name)?.reachesHost === false;
  if (!isPhoneName) return `imports ${name} from ${module}`;
  // Under another name, its calls could not be recognised.
  return asname === null ? undefined : helperObjection(site, name);
}

function attributeObjection(site: Site, { attr, value, ctx }: NodeOf<"Attribute">): string | undefined {
  if (ctx !== "Load") return `changes the attribute ${attr}`;
  if (attr === "format" || attr === "format_map") {
    const template = stringOf(value);
    const isPlain = template !== undefined && template.length <= LONGEST_TEMPLATE && !ATTRIBUTE_FIELD.test(template);
    return isPlain ? undefined : "formats with a template that could read attributes";
  }
  // Whatever it is an attribute of may be the helpers' module, or `phone`.
  if (helperNamed(attr) || otherName(attr)) return helperObjection(site, attr);
  const isAllowed = ATTRIBUTES.has(attr) || attr === "helpers" || PHONE_ATTRIBUTES.some((name) => name === attr);
  return isAllowed ? undefined : `uses the attribute ${attr}`;
}

function helperObjection(site: Site, name: string): string | undefined {
  if (otherName(name)?.reachesHost) return `uses ${name}`;
  const helper = helperNamed(name);
  if (helper?.reachesHost) return `${verb(site)} ${name}()`;
  const hostParam = helper?.params.find(({ reachesHost }) => reachesHost);
  if (!hostParam && name !== "send") return undefined;

  // These two are phone-only or not by their arguments, which must therefore be in plain sight.
  const call = callOf(site);
  if (!call) return `uses ${name} other than by calling it`;
  if (hasUnpacking(call)) return `calls ${name}() with hidden arguments`;
  if (!hostParam) return sendObjection(call);
  const given = [...call.args, ...call.keywords.map(({ value }) => value)];
  return given.every(isNone) ? undefined : `calls ${name}() with a ${hostParam.name}`;
}

function sendObjection({ args: [first], keywords }: NodeOf<"Call">): string | undefined {
  const name = stringOf(first ?? keywords.find(({ arg }) => arg === "op")?.value);
  const op = OPS.find((known) => known.name === name);
  if (!op) return "calls send() with an op that is computed or unknown";
  if (op.reachesHost) return `calls send("${op.name}")`;
  const host = keywords.find(({ arg }) => op.params.some((param) => param.reachesHost && param.name === arg));
  return host && !isNone(host.value) ? `calls send("${op.name}") with a ${host.arg}` : undefined;
}

const otherName = (name: string) => OTHER_NAMES.find((other) => other.name === name);
const verb = (site: Site): string => (callOf(site) ? "calls" : "uses");
