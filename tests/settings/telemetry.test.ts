import { expect, test } from "vitest";
import { defaultSettings } from "../../src/settings/settings.ts";
import { telemetryToggle } from "../../src/settings/telemetry.ts";
import { freshHome, setEnv } from "../support/home.ts";

function toggle({ settings, env, packageConfig }) {
  const home = freshHome();
  if (packageConfig) home.write("config/config.json", packageConfig);
  setEnv({ DO_NOT_TRACK: undefined, ...env });
  return telemetryToggle({ ...defaultSettings(), ...settings });
}

const on = { telemetry: true };

test.each([
  ["off by default", {}, false],
  ["off although the package is on", { packageConfig: on }, false],
  ["on by the setting", { settings: on }, true],
  ["on with DO_NOT_TRACK=0", { settings: on, env: { DO_NOT_TRACK: "0" } }, true],
])("telemetry is %s, and can be changed", (_, given, value) => {
  const { fixed, ...rest } = toggle(given);
  expect([rest.value, fixed]).toEqual([value, undefined]);
});

test.each([
  [{ settings: on, env: { DO_NOT_TRACK: "1", PHONE_HARNESS_TELEMETRY: "1" } }, false, /DO_NOT_TRACK.*Unset/],
  [{ settings: on, env: { DO_NOT_TRACK: "please" } }, false, /DO_NOT_TRACK/],
  [{ env: { PHONE_HARNESS_TELEMETRY: "true" } }, true, /PHONE_HARNESS_TELEMETRY.*Unset/],
  [{ settings: on, env: { PHONE_HARNESS_TELEMETRY: "maybe" } }, false, /PHONE_HARNESS_TELEMETRY/],
  [{ settings: on, packageConfig: { telemetry: false } }, false, /Remove "telemetry" from .*config\.json/],
  [{ settings: on, packageConfig: { telemetry: "off" } }, false, /Remove "telemetry"/],
  [{ settings: on, packageConfig: '{"telemetry": fals' }, false, /Cannot read .*config\.json/],
])("%j fixes it at %s, and says how to lift that", (given, value, fixed) => {
  expect(toggle(given)).toMatchObject({ value, fixed: expect.stringMatching(fixed) });
});

test.each([
  [{}, /has no destination/],
  [{ "posthog.host": "http://127.0.0.1:9" }, /has no destination/],
  [{ "posthog.key": "key", "posthog.host": "no-scheme.test" }, /has no destination/],
  [{ "posthog.key": "key", "posthog.host": "http://127.0.0.1:9/" }, /to http:\/\/127\.0\.0\.1:9\./],
])("with %j the detail says who is told what", (settings, ours) => {
  const { detail } = toggle({ settings });
  expect(detail).toMatch(ours);
  expect(detail).toMatch(/Python package reports each/);
});
