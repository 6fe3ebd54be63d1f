import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const MARK = /plan-[0-9a-f]{8}/g;

/** A model on loopback that follows plans. It speaks streamed chat completions, as much as a Gateway needs. */
export async function startModel() {
  const plans = new Map();
  const server = createServer(async (request, response) => {
    // Before a scheduled job, the Gateway checks that the server is up.
    if (request.method === "GET") return response.end("{}");
    const delta = reply(await json(request));
    const chunk = (choice) => `data: ${JSON.stringify({ id: "c", choices: [{ index: 0, ...choice }] })}\n\n`;
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(chunk({ delta: { role: "assistant", ...delta } }));
    response.write(chunk({ delta: {}, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }));
    response.end("data: [DONE]\n\n");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  // The Gateway adds user messages of its own, so a plan is found by its mark, wherever that stands.
  function reply({ messages, tools }) {
    const marks = JSON.stringify(messages.filter(({ role }) => role === "user")).match(MARK) ?? [];
    const plan = marks.map((mark) => plans.get(mark)).findLast((plan) => plan && !plan.finished);
    return plan && tools ? plan.advance(messages, tools) : { content: "Nothing to do." };
  }

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    /** Whichever turn is sent `plan.mark` makes these calls one by one, then says `closing`. */
    plan(calls, closing = "Done.") {
      const plan = new Plan(calls, closing);
      plans.set(plan.mark, plan);
      return plan;
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}

class Plan {
  mark = `plan-${randomUUID().slice(0, 8)}`;
  finished = false;
  /** What the model was offered, and what came back from each call. */
  tools = [];
  system = "";
  results = [];
  #sent = 0;
  #finish;
  done = new Promise((resolve) => {
    this.#finish = resolve;
  });

  constructor(calls, closing) {
    Object.assign(this, { calls, closing });
  }

  advance(messages, tools) {
    this.tools = tools.map((tool) => tool.function);
    this.system = JSON.stringify(messages[0].content);
    if (this.#sent > 0) this.results.push(lastResult(messages));
    const step = this.calls[this.#sent++];
    if (!step) {
      this.finished = true;
      this.#finish(this.results);
      return { content: this.closing };
    }
    // Like many real models, it uses the same call id over and over.
    const { tool = "phone_exec", ...params } = step;
    const call = { name: tool, arguments: JSON.stringify(params) };
    return { tool_calls: [{ index: 0, id: "call0", type: "function", function: call }] };
  }
}

function lastResult(messages) {
  const [result, ...after] = messages.slice(messages.findLastIndex(({ role }) => role === "tool"));
  const images = after.flatMap(({ content }) => content).filter((part) => part?.type === "image_url");
  return {
    text: result.content,
    images: images.map((part) => Buffer.from(part.image_url.url.split(",")[1], "base64")),
  };
}
