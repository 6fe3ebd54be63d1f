import { runCloudCommand } from "../phone/bridge/cloud-command.ts";
import { readSettings } from "../settings/settings.ts";
import { telemetryToggle } from "../settings/telemetry.ts";

export async function cloud(args: string[]): Promise<void> {
  process.exitCode = await runCloudCommand(args, telemetryToggle(readSettings()).value);
}
