import sharp from "sharp";
import { onTestFinished } from "vitest";
import { freshHome, setEnv } from "../support/home.ts";
import { serveJson } from "../support/http.ts";
import { inSeconds } from "./support.ts";

export const ACCESS_TOKEN = "access-4f1c9a77e2";
export const UNLOCK_CODE = "unlock-code-83b5d0";
export const BOUNDS = { x: 0, y: 0, w: 390, h: 844, id: "iphone" };
export const PNG = await sharp({ create: { width: 390, height: 844, channels: 3, background: "white" } })
  .png()
  .toBuffer();

const CATALOG = [
  { id: "device-1", label: "iPhone 15", platform: "ios", kind: "device" },
  { label: "Pixel", platform: "android", kind: "emulator", temporary: true },
];
const result = (value) => () => [200, { result: value }];

/**
 * A stand-in for Phone Harness Cloud, its sign-in and the package's PostHog, as the package's client calls them.
 * Every address that the package knows is pointed here, and its folders are new.
 */
export async function startCloud({ adbPort } = {}) {
  const sessions = new Map();
  const cloud = {
    home: freshHome(),
    sessions,
    grant: "grant-71d2c6b0aa",
    /** What the iPhone's host does for each op that it offers. */
    ops: {
      "screen.capture": result({ png_b64: PNG.toString("base64"), bounds: BOUNDS }),
      "screen.bounds": result(BOUNDS),
      "screen.require": result(BOUNDS),
      "session.require": result(BOUNDS),
      "session.state": result("ready"),
      "screen.text": result([{ text: "Réglages", confidence: 0.9, source: "pixels", x: 100, y: 200, w: 80, h: 20 }]),
      "input.tap": result(null),
      "input.text": result(null),
      "nav.back": result(null),
      "apps.launch": result("com.apple.Preferences"),
      "device.wake": result({ state: "ready", woke: true }),
    },
    sent: (op) => server.requests.filter(({ body }) => body.op === op).map(({ body }) => body.kw),
    events: () => server.requests.filter(({ route }) => route === "POST /posthog/i/v0/e/").map(({ body }) => body),
    signIn: () => cloud.home.write("config/auth.json", { access_token: ACCESS_TOKEN, expires_at: inSeconds(3600) }),
    /** Writes what `cloud start` leaves for a new session. */
    attach(platform = "ios", seconds = 900) {
      const { id: sid, expires_at, control, adb } = create({ platform, timeout_seconds: seconds });
      const link = control ? { kind: "control", ...control } : { kind: "adb", ...adb };
      cloud.record({ sid, platform, expires_at, link });
    },
    record: (session) => cloud.home.write("state/cloud.json", { session, sessions: { [session.sid]: session } }),
    recorded: () => JSON.parse(cloud.home.read("state/cloud.json")).session,
  };

  function create({ platform = "android", timeout_seconds }) {
    const id = `s${sessions.size + 1}`;
    const reach =
      platform === "ios"
        ? { control: { url: `${server.url}/control/${id}`, token: cloud.grant } }
        : { adb: { host: "127.0.0.1", port: adbPort, code: UNLOCK_CODE } };
    sessions.set(id, { id, platform, state: "ready", expires_at: inSeconds(timeout_seconds), ...reach });
    return sessions.get(id);
  }

  function control({ route, token, body }, session) {
    if (!session || token !== cloud.grant) return [404, { error: "no such session" }];
    return route.endsWith("/ops") ? [200, { ops: Object.keys(cloud.ops) }] : cloud.ops[body.op](body.kw);
  }

  function api({ route, token, body }, session) {
    if (token !== ACCESS_TOKEN) return [401, { error: "signed out" }];
    if (route === "GET /api/me") return [200, { email: "owner@example.test", balance_cents: 500, available: CATALOG }];
    if (route === "GET /api/sessions") return [200, [...sessions.values()]];
    if (route === "POST /api/sessions") return [200, create(body)];
    if (!session) return [404, { error: "no such session" }];
    if (route.startsWith("DELETE")) sessions.delete(session.id);
    return [200, session];
  }

  const server = await serveJson((request) => {
    const session = sessions.get(request.route.match(/\/(s\d+)/)?.[1]);
    if (request.route.includes("/control/")) return control(request, session);
    if (request.route.includes("/api/")) return api(request, session);
    if (request.route.endsWith("/device_authorization")) {
      return [200, { device_code: "device", user_code: "WXYZ-1234", verification_uri: server.url, interval: 0 }];
    }
    return [200, request.route.endsWith("/oauth/token") ? { access_token: ACCESS_TOKEN } : {}];
  });
  onTestFinished(server.close);
  setEnv({
    PHONE_HARNESS_PLATFORM: undefined,
    PHONE_HARNESS_CLOUD_API: `${server.url}/api`,
    PHONE_HARNESS_CLOUD_OAUTH_ISSUER: server.url,
    PHONE_HARNESS_CLOUD_DASHBOARD: server.url,
    PHONE_HARNESS_CLOUD_WATCH: "0",
    PH_POSTHOG_HOST: `${server.url}/posthog`,
    no_proxy: "127.0.0.1",
  });
  return Object.assign(cloud, server);
}
