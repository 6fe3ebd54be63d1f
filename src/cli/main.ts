#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addCommands } from "./commands.ts";

const program = new Command("phone-harness")
  .description("Drive a real phone with short Python scripts, and approve those that an agent writes.")
  .version(manifest.version)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help for the usage.")
  .exitOverride(({ exitCode, message }) => {
    if (exitCode !== 0 && process.argv.includes("--json")) console.log(JSON.stringify({ error: message }));
    process.exit(exitCode === 0 ? 0 : 2);
  });

await addCommands(program).parseAsync();
