import { HELPERS, type HelperSpec } from "../../helpers/table.ts";
import { is, isWithin, type Node, type NodeOf, nodesIn, type Site, sitesOf } from "./tree.ts";

export const HELPERS_MODULE = "phone_harness.helpers";

const BY_NAME = new Map(HELPERS.flatMap((helper) => [helper.name, ...helper.aliases].map((name) => [name, helper])));

export const HELPER_NAMES: readonly string[] = [...BY_NAME.keys()];
export const helperNamed = (name: string): HelperSpec | undefined => BY_NAME.get(name);

/** A parsed script, and what its names stand for. */
export interface Script {
  sites: Site[];
  /** Names that the script binds somewhere, in any scope. */
  bound: ReadonlySet<string>;
  /** The names read that may find a helper or a builtin: all but those certain to hold a value of the script's own. */
  outerReads: ReadonlySet<Node>;
  builtins: ReadonlySet<string>;
}

const FUNCTIONS = new Set(["FunctionDef", "AsyncFunctionDef", "Lambda"]);

export function readScript(tree: Node, builtins: string[]): Script {
  const sites = sitesOf(tree);
  const bound = new Set(sites.flatMap(namesBoundAt));
  return { sites, bound, outerReads: outerReads(tree, sites), builtins: new Set(builtins) };
}

/** The names that a module leaves in its globals. */
export function moduleNames({ sites }: Script): string[] {
  const opensScope = (node: Node, field: string): boolean =>
    isFunctionBody(node, field) || node.node === "ClassDef" || node.node === "arguments" || is(node, "comprehension");
  return sites.flatMap((site) => {
    if (is(site.node, "Global")) return site.node.names;
    return isWithin(site, opensScope) ? [] : namesBoundAt(site);
  });
}

export function isFunctionBody(node: Node, field: string): boolean {
  return field === "body" && FUNCTIONS.has(node.node);
}

export function importsHelpers(node: Node | undefined): boolean {
  return is(node, "ImportFrom") && node.level === 0 && node.module === HELPERS_MODULE;
}

export function importsUnknownNames({ node, parent }: Site): boolean {
  return is(node, "alias") && node.name === "*" && !importsHelpers(parent?.node);
}

export function namesBoundAt({ node, parent }: Site): string[] {
  if (is(node, "Name")) return node.ctx === "Load" ? [] : [node.id];
  if (is(node, "arg")) return [node.arg];
  if (is(node, "alias")) {
    // A helper imported under its own name is still that helper.
    const unchanged = node.name === "*" || (importsHelpers(parent?.node) && (node.asname ?? node.name) === node.name);
    return unchanged ? [] : [node.asname ?? node.name.replace(/\..*/, "")];
  }
  // Definitions, `except ... as`, type parameters and the captures of `match`.
  return [node.name, node.rest].filter((name) => typeof name === "string");
}

interface Scope {
  own: Set<string>;
  outer?: Scope;
}

/**
 * That a script binds `open` proves nothing: after `if False: open = 1` the name still finds the builtin. A name is the
 * script's own only where the binding must have run: in a parameter's function, in a loop's body, or further down the
 * block of an assignment.
 */
function outerReads(tree: Node, sites: Site[]): Set<Node> {
  const unsettled = new Set(sites.flatMap(({ node }) => namesUnsettledBy(node)));
  const reads = new Set<Node>();
  const owns = (scope: Scope | undefined, name: string): boolean =>
    scope !== undefined && (scope.own.has(name) || owns(scope.outer, name));

  const visit = (node: Node, outer: Scope): void => {
    if (is(node, "Name") && node.ctx === "Load" && (unsettled.has(node.id) || !owns(outer, node.id))) reads.add(node);
    if ("generators" in node) {
      visitComprehension(node, outer);
      return;
    }
    for (const field in node) {
      if (typeof node[field] !== "object") continue;
      const scope = { own: new Set(field === "body" ? namesGivenToBody(node) : []), outer };
      for (const child of nodesIn(node, field)) {
        visit(child, scope);
        for (const name of namesAssignedBy(child)) scope.own.add(name);
      }
    }
  };
  const visitComprehension = (node: Node, outer: Scope): void => {
    const scope = { own: new Set<string>(), outer };
    for (const generator of nodesIn(node, "generators") as NodeOf<"comprehension">[]) {
      for (const child of [...nodesIn(generator, "iter"), generator.target]) visit(child, scope);
      for (const name of targetNames(generator.target)) scope.own.add(name);
      for (const child of nodesIn(generator, "ifs")) visit(child, scope);
    }
    for (const field in node) {
      if (field !== "generators") for (const child of nodesIn(node, field)) visit(child, scope);
    }
  };
  visit(tree, { own: new Set() });
  return reads;
}

/** Names that can lose their value, be looked up past an enclosing function, or be given back to a helper. */
function namesUnsettledBy(node: Node): string[] {
  if (is(node, "Name") && node.ctx === "Del") return [node.id];
  if (is(node, "ExceptHandler") && node.name) return [node.name];
  if (is(node, "alias")) return [node.name];
  return is(node, "Global") ? node.names : [];
}

function namesGivenToBody(node: Node): string[] {
  if (is(node, "For")) return targetNames(node.target);
  if (!is(node, "FunctionDef") && !is(node, "Lambda")) return [];
  const parameters = Object.keys(node.args).flatMap((field) => nodesIn(node.args, field));
  return parameters.flatMap((parameter) => (is(parameter, "arg") ? [parameter.arg] : []));
}

function namesAssignedBy(node: Node): string[] {
  if (is(node, "Assign")) return node.targets.flatMap(targetNames);
  if (is(node, "AnnAssign") && node.value) return targetNames(node.target);
  return is(node, "FunctionDef") ? [node.name] : [];
}

function targetNames(target: Node): string[] {
  if (is(target, "Name")) return [target.id];
  if (is(target, "Starred")) return targetNames(target.value);
  return is(target, "Tuple") || is(target, "List") ? target.elts.flatMap(targetNames) : [];
}
