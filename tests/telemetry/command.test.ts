import { expect, onTestFinished, test } from "vitest";
import { cli, cliJson } from "../support/cli.ts";
import { freshHome, setEnv } from "../support/home.ts";
import { never, serveJson } from "../support/http.ts";

const run = (input) => cli(["run", "--phone", "virtual"], { input });

test("a short run reports only once telemetry is on, and does not wait for the collector", async () => {
  const collector = await serveJson(() => never);
  onTestFinished(collector.close);
  freshHome().write("config/settings.json", { "posthog.key": "phc_test", "posthog.host": collector.url });
  setEnv({ DO_NOT_TRACK: undefined });
  await run("raise SystemExit(3)");

  await cli(["config", "set", "telemetry", "true"]);
  expect((await cliJson(["status"])).settings.telemetry.value).toBe(true);
  expect((await run('print("private", find_text("Settings"))')).stdout).toContain("Settings");

  await expect.poll(() => collector.requests.some(({ body }) => body.properties.outcome === "ok")).toBe(true);
  expect(collector.requests).toMatchObject([{ body: { properties: { helpers: ["find_text"] } } }]);
  expect(JSON.stringify(collector.requests)).not.toMatch(/private|Settings/);
  // The command has exited, and the sender is still waiting for an answer.
  expect(await collector.connections()).toBe(1);
});
