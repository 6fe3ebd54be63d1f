import { readFileSync } from "node:fs";
import { packagePath } from "../package-path.ts";
import { HELPERS, type HelperSpec, OPS, ORIENTATIONS, type ParamSpec, PHONE_NAMES } from "./table.ts";

/** The source of the module `phone_harness.helpers`: python/helpers.py, then a function for each row of the table. */
export function helperPrelude(): string {
  const names = [...HELPERS.flatMap(({ name, aliases }) => [name, ...aliases]), ...PHONE_NAMES, "time"];
  return [
    readFileSync(packagePath("src/helpers/python/helpers.py"), "utf8"),
    `_ROOT = ${JSON.stringify(packagePath(""))}`,
    `_OPS = tuple(${JSON.stringify(OPS.map((op) => op.name))})`,
    `ORIENTATIONS = tuple(${JSON.stringify(ORIENTATIONS)})`,
    ...HELPERS.map(definition),
    `__all__ = ${JSON.stringify(names)}\n`,
  ].join("\n");
}

/** The helper as Python declares it: `tap_text(query, index=None, exact=False)`. */
export function signature({ name, params, keywords }: HelperSpec): string {
  return `${name}(${[...params.map(parameter), ...(keywords ? ["**kw"] : [])].join(", ")})`;
}

function definition(helper: HelperSpec): string {
  const passed = [...helper.params.map(({ name }) => name), ...(helper.keywords ? ["kw"] : [])];
  return [
    `def ${signature(helper)}:`,
    `    ${JSON.stringify(helper.help)}`,
    `    return _run("${helper.name}", {${passed.map((name) => `"${name}": ${name}`).join(", ")}})`,
    ...helper.aliases.map((alias) => `${alias} = ${helper.name}`),
  ].join("\n");
}

function parameter({ name, default: value }: ParamSpec): string {
  if (value === undefined) return name;
  if (value === null) return `${name}=None`;
  if (typeof value === "boolean") return `${name}=${value ? "True" : "False"}`;
  return `${name}=${JSON.stringify(value)}`;
}
