import { onTestFinished } from "vitest";
import { serveJson } from "../support/http.ts";

export const TOKEN = "stf-token-2c41d9";
export const ME = { email: "me@example.test" };

const ok = (fields) => [200, { success: true, description: "done", ...fields }];
const refuse = (status, description) => [status, { success: false, description }];

/**
 * STF's routes, statuses and field names, as its API documentation and its controllers give them. The token is an
 * administrator's, who may release anyone's phone. A fault runs in place of its route, which it is handed.
 */
export async function startStf(devices) {
  const faults = {};

  function answer({ route, query, token, body }) {
    if (token !== TOKEN) return refuse(401, "unknown token");
    const pick = (device) => {
      const owner = device.present ? device.owner : null;
      const shown = { ...device, owner, remoteConnectUrl: owner ? device.remoteConnectUrl : null };
      const fields = query.get("fields")?.split(",") ?? Object.keys(shown);
      return Object.fromEntries(fields.map((field) => [field, shown[field]]));
    };
    if (route === "GET /api/v1/user") return ok({ user: ME });
    if (route === "GET /api/v1/devices") return ok({ devices: devices.map(pick) });

    const [, method, collection, serial, rest] = route.match(
      /^(\w+) \/api\/v1\/((?:user\/)?devices)(?:\/([^/]+))?(.*)$/,
    );
    const device = devices.find((one) => one.serial === (serial ? decodeURIComponent(serial) : body.serial));
    if (!device) return refuse(404, "no such device");
    const usable = device.present && device.ready;
    switch (`${method} ${collection}${serial ? "/SERIAL" : ""}${rest}`) {
      case "GET devices/SERIAL":
        return ok({ device: pick(device) });
      case "POST user/devices":
        if (!usable || device.owner) return refuse(403, "taken or not ready");
        Object.assign(device, { owner: ME, idleTimeout: body.timeout });
        return ok();
      case "POST user/devices/SERIAL/remoteConnect":
        if (!usable || !device.owner) return refuse(403, "not yours");
        device.remoteConnectUrl = device.adbd;
        return ok({ remoteConnectUrl: device.adbd });
      case "DELETE user/devices/SERIAL":
        if (!usable || !device.owner) return refuse(403, "not yours");
        Object.assign(device, { owner: null, remoteConnectUrl: null });
        return ok();
      default:
        return refuse(405, "no such route");
    }
  }

  const server = await serveJson((request) => {
    const fault = faults[request.route];
    return fault ? fault(() => answer(request)) : answer(request);
  });
  onTestFinished(server.close);
  return { ...server, faults };
}
