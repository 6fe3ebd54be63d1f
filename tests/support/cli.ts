import { execa } from "execa";
import { packagePath } from "../../src/package-path.ts";

export const CLI = packagePath("dist/cli.js");

/** Runs the built command. It never rejects: look at `exitCode`. */
export const cli = (args, options = {}) =>
  execa(process.execPath, [CLI, ...args], { reject: false, input: "", ...options });

export const cliJson = async (args, options) => JSON.parse((await cli([...args, "--json"], options)).stdout);
