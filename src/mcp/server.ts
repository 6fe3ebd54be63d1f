import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../package.json" with { type: "json" };
import type { Choice, Prompt, Ticket } from "../contracts/request.ts";
import { Core } from "../core/core.ts";
import { PHONE_EXEC, parseToolArguments, toolContent } from "../core/tool.ts";
import { HarnessError } from "../errors.ts";
import { CHAT_LIMIT } from "../gate/prompt.ts";
import { packagePath } from "../package-path.ts";
import { randomId } from "../short-id.ts";

const SKILL = { uri: "skill://phone-harness/SKILL.md", name: "phone-harness", mimeType: "text/markdown" };
const RESOURCE_NOT_FOUND = -32002;
/** Clients give up on a call after a minute without progress. */
const HEARTBEAT_MS = 10_000;
const CHOICES: Choice[] = ["allow-once", "allow-always", "deny"];

/** Serves one client on standard input and output, until it leaves or `stop` aborts. That connection is one session. */
export async function serveMcp(stop: AbortSignal): Promise<void> {
  const skill = readFileSync(packagePath("skills/phone-harness/SKILL.md"), "utf8");
  const core = await Core.start({ client: "mcp" });
  const session = randomId();
  const server = new Server(
    { name: manifest.name, version: manifest.version },
    { capabilities: { tools: {}, resources: {} }, instructions: skill },
  );

  // The SDK's clients ignore the cancelling of request 0, so that number must not go to a prompt.
  server.oninitialized = () => void server.ping().catch(() => {});
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: [SKILL] }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) => {
    if (uri !== SKILL.uri) throw new McpError(RESOURCE_NOT_FOUND, `The only resource is ${SKILL.uri}.`);
    return { contents: [{ ...SKILL, text: skill }] };
  });
  server.setRequestHandler(ListToolsRequestSchema, () => {
    const { parameters: inputSchema, ...tool } = PHONE_EXEC;
    return { tools: [{ ...tool, inputSchema, annotations: { destructiveHint: true, openWorldHint: true } }] };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    if (params.name !== PHONE_EXEC.name) throw new McpError(ErrorCode.InvalidParams, "The only tool is phone_exec.");
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const waiting = (message?: string): void => {
      if (progressToken === undefined) return;
      const update = { progressToken, progress: ++progress, message };
      sendNotification({ method: "notifications/progress", params: update }).catch(() => {});
    };
    const heartbeat = setInterval(waiting, HEARTBEAT_MS);
    try {
      const ticket = await core.admit({
        ...parseToolArguments(params.arguments),
        caller: { standing: "owner", label: `${server.getClientVersion()?.name.slice(0, 60)} (MCP)`, session },
        chat: server.getClientCapabilities()?.elicitation?.form && { limit: CHAT_LIMIT },
        signal,
      });
      if (ticket.prompt) void elicit(server, ticket, ticket.prompt);
      const result = await ticket.run({ waiting });
      return { content: await toolContent(result), isError: result.outcome !== "ok" };
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      return { content: [{ type: "text", text: error.message }], isError: true };
    } finally {
      clearInterval(heartbeat);
    }
  });

  const gone = Promise.race([once(process.stdin, "close"), once(stop, "abort")]);
  await server.connect(new StdioServerTransport());
  await gone;
  await core.close();
  await server.close();
}

async function elicit(server: Server, ticket: Ticket, { title, description, expiresAt }: Prompt): Promise<void> {
  const withdrawn = new AbortController();
  let open = true;
  void ticket.decided.then(() => open && withdrawn.abort("It was answered in the panel, or has expired."));
  // The choice is a required field, because some clients accept a form without fields by themselves.
  const decision = { type: "string" as const, title: "Decision", enum: CHOICES };
  const reply = await server
    .elicitInput(
      {
        message: `${title}\n${description}`,
        requestedSchema: { type: "object", properties: { decision }, required: ["decision"] },
      },
      // Later than the gate's own expiry, which is the one to report.
      { signal: withdrawn.signal, timeout: expiresAt - Date.now() + 1000 },
    )
    .catch(() => undefined);
  open = false;
  if (withdrawn.signal.aborted) return;
  const chosen = reply?.action === "accept" && CHOICES.find((choice) => choice === reply.content?.decision);
  ticket.answer(chosen || (reply?.action === "decline" ? "deny" : "cancelled"), "chat");
}
