import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Outcome } from "../contracts/request.ts";
import { HELPERS } from "../helpers/table.ts";
import type { Settings } from "../settings/settings.ts";
import { eventUrl, telemetryToggle } from "../settings/telemetry.ts";

// A process of its own delivers the event after a short command has exited, and keeps nobody waiting.
const SENDER = `
const [url, body] = JSON.parse(process.env.PHONE_HARNESS_EVENT);
const headers = { "content-type": "application/json" };
fetch(url, { method: "POST", headers, body, redirect: "error", signal: AbortSignal.timeout(5000) }).finally(() => process.exit());
`;

export interface RunReport {
  outcome: Outcome;
  ms: number;
  helpers: Iterable<string>;
}

/** Sends one PostHog event, if telemetry is on and has a destination. Never throws and never waits. */
export function reportRun({ outcome, ms, helpers }: RunReport, settings: Settings): void {
  const url = eventUrl(settings);
  if (!url || !telemetryToggle(settings).value) return;
  const called = new Set(helpers);
  const event = {
    api_key: settings["posthog.key"],
    event: "phone_harness_run",
    distinct_id: randomUUID(),
    properties: {
      outcome,
      duration_ms: Math.round(ms),
      // A script can put any text where a helper's name goes, so the names come from our table.
      helpers: HELPERS.map(({ name }) => name).filter((name) => called.has(name)),
      $process_person_profile: false,
      $geoip_disable: true,
    },
  };
  const env = { ...process.env, PHONE_HARNESS_EVENT: JSON.stringify([url, JSON.stringify(event)]) };
  try {
    spawn(process.execPath, ["-e", SENDER], { env, detached: true, stdio: "ignore", windowsHide: true })
      .on("error", () => {})
      .unref();
  } catch {
    // Losing an event is better than failing a run.
  }
}
