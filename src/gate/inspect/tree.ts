/** The fields that the rules read from Python's `ast` nodes, as parse.py encodes them. */
interface Fields {
  alias: { name: string; asname: string | null };
  AnnAssign: { target: Node; value: Node | null };
  arg: { arg: string };
  Assign: { targets: Node[] };
  Attribute: { value: Node; attr: string; ctx: Context };
  Call: { func: Node; args: Node[]; keywords: NodeOf<"keyword">[] };
  comprehension: { target: Node };
  /** `literal` is the name of the value's type; `text` is the value of a string. */
  Constant: { literal: string; text: string | null };
  ExceptHandler: { type: Node | null; name: string | null };
  For: { target: Node };
  FunctionDef: { name: string; args: Node };
  Global: { names: string[] };
  ImportFrom: { module: string | null; names: NodeOf<"alias">[]; level: number };
  /** `arg` is null for `**mapping`. */
  keyword: { arg: string | null; value: Node };
  Lambda: { args: Node };
  List: { elts: Node[] };
  Name: { id: string; ctx: Context };
  Starred: { value: Node };
  Try: { handlers: NodeOf<"ExceptHandler">[] };
  Tuple: { elts: Node[] };
}

type Context = "Load" | "Store" | "Del";

export interface Node {
  node: string;
  line: number | null;
  [field: string]: unknown;
}

export type NodeOf<Type extends keyof Fields> = Node & { node: Type } & Fields[Type];

/** A node and its place in the tree. */
export interface Site {
  node: Node;
  line: number;
  parent?: Site;
  /** The parent's field that holds the node. */
  field: string;
}

export function is<Type extends keyof Fields>(node: Node | null | undefined, type: Type): node is NodeOf<Type> {
  return node?.node === type;
}

/** The nodes in one field, whether that holds one, several or none. */
export function nodesIn(node: Node, field: string): Node[] {
  const value = node[field];
  return (Array.isArray(value) ? value : [value]).filter((item) => typeof item === "object" && item !== null);
}

/** Every node, parents first. Fields are not listed by name, so that syntax from a newer Python is not passed over. */
export function sitesOf(tree: Node): Site[] {
  const sites: Site[] = [];
  const visit = (site: Site): void => {
    sites.push(site);
    for (const field in site.node) {
      if (typeof site.node[field] !== "object") continue;
      for (const node of nodesIn(site.node, field)) visit({ node, line: node.line ?? site.line, parent: site, field });
    }
  };
  visit({ node: tree, line: 0, field: "" });
  return sites;
}

/** Whether the test holds for some node above the site, given the field through which that node leads to it. */
export function isWithin(site: Site, test: (ancestor: Node, field: string) => boolean): boolean {
  for (let inner = site; inner.parent; inner = inner.parent) {
    if (test(inner.parent.node, inner.field)) return true;
  }
  return false;
}

/** The call in which the site is the function. */
export function callOf({ parent, field }: Site): NodeOf<"Call"> | undefined {
  return field === "func" && is(parent?.node, "Call") ? parent.node : undefined;
}

export function stringOf(node: Node | undefined): string | undefined {
  return is(node, "Constant") ? (node.text ?? undefined) : undefined;
}

export function isNone(node: Node): boolean {
  return is(node, "Constant") && node.literal === "NoneType";
}

export function hasUnpacking(call: NodeOf<"Call">): boolean {
  return call.args.some((argument) => is(argument, "Starred")) || call.keywords.some(({ arg }) => arg === null);
}
