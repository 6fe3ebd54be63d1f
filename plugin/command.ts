import { spawnSync } from "node:child_process";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import manifest from "../openclaw.plugin.json" with { type: "json" };
import { packagePath } from "../src/package-path.ts";

/** Installing a plugin puts nothing on PATH, so `openclaw phone-harness ...` stands in for `phone-harness ...`. */
export function registerCommand(api: OpenClawPluginApi): void {
  for (const descriptor of manifest.cliCommands) {
    api.registerCli(
      ({ program }) => {
        program
          .command(descriptor.name)
          .description(descriptor.description)
          .argument("[arguments...]")
          .helpOption(false)
          .allowUnknownOption()
          .passThroughOptions()
          .action(runCommand);
      },
      // Keeps OpenClaw's banner off standard output.
      { descriptors: [{ ...descriptor, machineOutput: () => true }] },
    );
  }
}

/** In a process of its own, since OpenClaw's takes over the console and the signals. */
function runCommand(args: string[]): void {
  const { status } = spawnSync(process.execPath, [packagePath("dist/cli.js"), ...args], { stdio: "inherit" });
  process.exitCode = status ?? 1;
}
