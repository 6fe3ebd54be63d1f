import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { WebSocket } from "ws";

/**
 * A chat client of the Gateway. By default it is the owner, and counts as someone who can answer prompts.
 * With `onEvent`, events go there and are not kept.
 */
export async function connectClient({ port, token }, { scopes = ["operator.admin"], approves = true, onEvent } = {}) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  const events = [];
  const waiting = new Map();
  socket.on("message", (data) => {
    const frame = JSON.parse(data);
    if (frame.type !== "event") waiting.get(frame.id)?.(frame);
    else if (onEvent) onEvent(frame);
    else events.push(frame);
  });
  socket.on("close", () => {
    for (const settle of waiting.values()) settle({ error: { message: "the Gateway hung up" } });
  });
  await once(socket, "message");

  const request = (method, params = {}) =>
    new Promise((resolve, reject) => {
      const id = randomUUID();
      waiting.set(id, ({ ok, payload, error }) => (ok ? resolve(payload) : reject(new Error(error.message))));
      socket.send(JSON.stringify({ type: "req", id, method, params }), (error) => error && reject(error));
    });

  await request("connect", {
    minProtocol: 4,
    maxProtocol: 4,
    client: { id: "gateway-client", displayName: "Test chat", version: "1", platform: "node", mode: "backend" },
    role: "operator",
    scopes,
    caps: ["tool-events", ...(approves ? ["plugin-approvals"] : [])],
    auth: { token },
  });

  return {
    request,
    /** The payloads of one kind of event so far. */
    seen: (name) => events.filter(({ event }) => event === name).map(({ payload }) => payload),
    async close() {
      if (socket.readyState === WebSocket.CLOSED) return;
      socket.close();
      await once(socket, "close");
    },
  };
}
