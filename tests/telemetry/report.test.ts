import { expect, onTestFinished, test } from "vitest";
import { defaultSettings } from "../../src/settings/settings.ts";
import { reportRun } from "../../src/telemetry/report.ts";
import { freshHome, setEnv } from "../support/home.ts";
import { serveJson } from "../support/http.ts";

test("a run is reported only when telemetry is on, with its outcome, time and real helper names alone", async () => {
  const collector = await serveJson(() => [200, {}]);
  onTestFinished(collector.close);
  freshHome();
  const on = { ...defaultSettings(), telemetry: true, "posthog.key": "phc_test", "posthog.host": collector.url };
  const unwanted = { outcome: "failed", ms: 1, helpers: [] };

  reportRun(unwanted, on);
  setEnv({ DO_NOT_TRACK: undefined });
  reportRun(unwanted, { ...on, telemetry: false });
  reportRun(unwanted, { ...on, "posthog.key": "" });
  reportRun({ outcome: "ok", ms: 41.6, helpers: ["tap", "my bank balance", "tap"] }, on);

  await expect.poll(() => collector.requests.some(({ body }) => body.properties.outcome === "ok")).toBe(true);
  expect(collector.requests.map(({ route, body }) => [route, body])).toEqual([
    [
      "POST /i/v0/e/",
      {
        api_key: "phc_test",
        event: "phone_harness_run",
        distinct_id: expect.any(String),
        properties: {
          outcome: "ok",
          duration_ms: 42,
          helpers: ["tap"],
          $process_person_profile: false,
          $geoip_disable: true,
        },
      },
    ],
  ]);
});
