import { expect, it, vi } from "vitest";
import { scriptEnvironment } from "../../src/script/environment.ts";
import { run } from "./support.ts";

const ours = { client: "openclaw", workspace: "/space" };
const keeps = (name, value = "x", confined = false) => name in scriptEnvironment(ours, confined, { [name]: value });
const words = (text) => text.trim().split(/\s+/);

it("leaves out OpenClaw's variables and whatever is named like a credential", () => {
  const names = words(`
    OPENCLAW_STATE_DIR OPENCLAW_GATEWAY_PORT OPENAI_API_KEY OPENAIKEY AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY GH_TOKEN
    STF_TOKEN PGPASSWORD MYSQL_PWD DB_PASS SSHPASS GITHUB_PAT npm_config__authToken apiKey client-secret SENTRY_DSN
    GOOGLE_APPLICATION_CREDENTIALS SLACK_WEBHOOK_URL SESSION_COOKIE BW_SESSION SSH_AUTH_SOCK API_KEY_2 KEY2 SIM_PIN`);
  expect(names.filter((name) => keeps(name))).toEqual([]);
});

it("keeps ordinary variables, also those that only resemble one", () => {
  const names = words(`
    PATH HOME PWD OLDPWD LANG ANDROID_SERIAL GIT_AUTHOR_NAME XAUTHORITY KEYBOARD_LAYOUT TOKENIZERS_PARALLELISM
    PROXY_BYPASS DBUS_SESSION_BUS_ADDRESS SystemRoot`);
  expect(names.filter((name) => !keeps(name))).toEqual([]);
});

it.each([
  ["postgres://app:hunter2@db/app", false],
  ["redis://:hunter2@cache:6379", false],
  ["--proxy http://me:p/w@proxy:8080", false],
  ["https://ghp_abc@git.example/repo", false],
  ["jdbc:mysql://db/app?user=app&password=hunter2", false],
  ["Server=db;Pwd=hunter2", false],
  ["http://proxy:8080", true],
  ["ssh://git@git.example/repo", true],
  ["https://registry.example:8443/@scope/name", true],
])("judges a value by whether it holds a password: %s", (value, kept) => {
  expect(keeps("SERVICE", value)).toBe(kept);
});

it("keeps PHONE_HARNESS_*, but no credential among them when confined", () => {
  expect(keeps("PHONE_HARNESS_API_KEY")).toBe(true);
  expect(keeps("PHONE_HARNESS_PLATFORM", "android", true)).toBe(true);
  expect(keeps("PHONE_HARNESS_API_KEY", "x", true)).toBe(false);
  expect(keeps("PHONE_HARNESS_CLOUD_URL", "https://me:hunter2@cloud.example", true)).toBe(false);
});

it("is what a script really gets, with the client and the workspace", async () => {
  vi.stubEnv("OPENCLAW_GATEWAY_TOKEN", "hunter2");
  vi.stubEnv("PH_CLIENT", "other");
  const { stdout } = await run("import json, os; print(json.dumps(dict(os.environ)))");
  expect(stdout).not.toContain("hunter2");
  expect(JSON.parse(stdout)).toMatchObject({
    PH_CLIENT: "test",
    PH_AGENT_WORKSPACE: "/space",
    PHONE_HARNESS_PLATFORM: "android",
  });
});
