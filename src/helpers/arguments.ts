import { isAbsolute } from "node:path";
import * as z from "zod/mini";
import { HarnessError } from "../errors.ts";
import { quoted } from "./matching.ts";
import {
  DIRECTIONS,
  type HELPER_TABLE,
  type INNER_CALLS,
  type OP_TABLE,
  type OpSpec,
  ORIENTATIONS,
  type ParamSpec,
} from "./table.ts";

const MAX_TEXT = 100_000;
const MAX_SECONDS = 86_400;
const MAX_ITEMS = 20_000;

const number = z.number().check(z.gte(-1e9), z.lte(1e9));
const text = z.string().check(z.maxLength(MAX_TEXT));
const positive = number.check(z.positive());

const TYPES = {
  str: type(text, `a string of at most ${MAX_TEXT} characters`),
  int: type(number.check(z.int()), "a whole number"),
  float: type(number, "a finite number"),
  bool: type(
    z.pipe(
      z.union([z.boolean(), z.number(), z.null()]),
      z.transform((value) => Boolean(value)),
    ),
    "True or False",
  ),
  seconds: type(number.check(z.gte(0), z.lte(MAX_SECONDS)), `a number of seconds from 0 to ${MAX_SECONDS}`),
  direction: type(z.pipe(text.check(z.toLowerCase()), z.enum(DIRECTIONS)), `one of ${DIRECTIONS.join(", ")}`),
  orientation: type(z.pipe(text, z.enum(ORIENTATIONS)), `one of ${ORIENTATIONS.join(", ")}`),
  path: type(text.check(z.refine(isAbsolute)), "an absolute file path"),
  point: type(
    z.union([
      z.object({ x: number, y: number }),
      z.pipe(
        z.tuple([number, number]),
        z.transform(([x, y]) => ({ x, y })),
      ),
    ]),
    "an (x, y) pair, a box or a node",
  ),
  size: type(z.tuple([positive, positive]), "a (width, height) pair of positive numbers"),
  target: type(z.union([number, text]), "an x coordinate or a reference from look()"),
  list: type(z.array(z.unknown()).check(z.maxLength(MAX_ITEMS)), `a list of at most ${MAX_ITEMS} items`),
  // Functions cannot cross the pipe: the helpers that take one run in Python.
  callable: type(z.never(), "a function"),
};

/** The checked arguments for a list of parameters, defaults filled in. */
type Arguments<Params extends readonly ParamSpec[]> = {
  [Param in Params[number] as Param["name"]]:
    | z.output<(typeof TYPES)[Param["type"]]["schema"]>
    | (Param extends { default: null } ? null : never);
};

type Row = (typeof HELPER_TABLE | typeof INNER_CALLS | typeof OP_TABLE)[number];

/** The checked arguments of a helper or an op in the table. */
export type ArgumentsOf<Name extends Row["name"]> = Arguments<Extract<Row, { name: Name }>["params"]>;

/** Checks what a script sent for a helper or an op. Only declared parameters come out. */
export function checkCall<Spec extends OpSpec>(
  spec: Spec,
  sent: unknown,
  phoneOnly: boolean,
): Arguments<Spec["params"]> {
  const { name, params } = spec;
  const given = new Map(Object.entries(keywordsOf(name, sent)));
  const hostParam = params.find((param) => param.reachesHost && (given.get(param.name) ?? null) !== null);
  if (phoneOnly && (spec.reachesHost || hostParam)) {
    throw new HarnessError(
      `${name}(${hostParam ? `${hostParam.name}=...` : ""}) reaches past the phone, and this script is phone-only.`,
      "PermissionError",
    );
  }
  const names = params.map((param) => param.name);
  const stray = [...given.keys()].find((key) => !names.includes(key));
  if (stray !== undefined) {
    const takes = names.join(", ") || "none";
    throw new HarnessError(`${name}() has no argument ${quoted(stray, 40)}. It takes: ${takes}.`, "TypeError");
  }
  const checked = params.map((param) => [param.name, checkValue(name, param, given.get(param.name))]);
  return Object.fromEntries(checked);
}

export function keywordsOf(name: string, sent: unknown): Record<string, unknown> {
  if (typeof sent === "object" && sent !== null && !Array.isArray(sent)) return { ...sent };
  throw new HarnessError(`${name}() takes its arguments by name.`, "TypeError");
}

function checkValue(name: string, param: ParamSpec, value: unknown): unknown {
  if (value === undefined && param.default === undefined) {
    throw new HarnessError(`${name}() is missing its argument ${param.name}.`, "TypeError");
  }
  if (value === undefined || (value === null && param.default === null)) return param.default;
  const { schema, expected } = TYPES[param.type];
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const wrongType = parsed.error.issues.some(({ code }) => code === "invalid_type" || code === "invalid_union");
  throw new HarnessError(`${name}(): ${param.name} must be ${expected}.`, wrongType ? "TypeError" : "ValueError");
}

function type<Schema extends z.ZodMiniType>(schema: Schema, expected: string) {
  return { schema, expected };
}
