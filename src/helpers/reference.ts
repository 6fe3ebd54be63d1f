import { readFileSync, writeFileSync } from "node:fs";
import { packagePath } from "../package-path.ts";
import { signature } from "./prelude.ts";
import { HELPERS, type HelperSpec } from "./table.ts";

export const REFERENCE_FILES = ["skills/phone-harness/SKILL.md", "docs/helpers.md"].map(packagePath);

const MARKED_BLOCK = /(<!-- helpers: generated -->).*(<!-- end of helpers -->)/s;

/** Rewrites the helper reference in the skill and in the docs from the table. */
export function writeReferences(): void {
  for (const file of REFERENCE_FILES) writeFileSync(file, withReference(readFileSync(file, "utf8")));
}

export function withReference(page: string): string {
  return page.replace(MARKED_BLOCK, (_, start, end) => [start, ...HELPERS.map(entry), end].join("\n"));
}

function entry(helper: HelperSpec): string {
  const aliases = helper.aliases.map((alias) => ` Also \`${alias}\`.`).join("");
  const reachesHost = helper.reachesHost ? " Not phone-only." : "";
  const hostParams = helper.params
    .filter((param) => param.reachesHost)
    .map(({ name }) => ` Not phone-only with \`${name}\`.`);
  return `- \`${signature(helper)}\`: ${helper.help}${aliases}${reachesHost}${hostParams.join("")}`;
}
