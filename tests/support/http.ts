import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

/** A JSON service on loopback. `answer` gets each request and returns `[status, body]`, or nothing to hang up. */
export async function serveJson(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const { pathname, searchParams } = new URL(incoming.url, "http://127.0.0.1");
    const request = {
      route: `${incoming.method} ${pathname}`,
      query: searchParams,
      token: incoming.headers.authorization?.replace("Bearer ", ""),
      body: incoming.headers["content-type"] === "application/json" ? JSON.parse(raw) : raw,
    };
    requests.push(request);
    const reply = await answer(request);
    if (!reply) return response.destroy();
    response.writeHead(reply[0], { "content-type": "application/json" }).end(JSON.stringify(reply[1]));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    connections: promisify(server.getConnections.bind(server)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export const never = new Promise(() => {});
