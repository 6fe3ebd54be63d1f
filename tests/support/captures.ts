import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../src/package-path.ts";

// Real phones' output belongs to other projects, so it is not in this repository, and even CI may lack it.
const folder = process.env.TEST_CAPTURES ?? packagePath("../shared/captures");

export const haveCaptures = existsSync(folder);
export const readCapture = (name) => readFileSync(join(folder, name), "utf8");
export const listCaptures = (kind) => (haveCaptures ? readdirSync(join(folder, kind)) : []);

if (!haveCaptures) process.stderr.write("Skipped: tests on real phones' output. Name its folder in TEST_CAPTURES.\n");
