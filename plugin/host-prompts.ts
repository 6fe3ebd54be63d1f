import { createOperatorApprovalsGatewayClient, type GatewayClient } from "openclaw/plugin-sdk/gateway-runtime";
import { redactSensitiveText } from "openclaw/plugin-sdk/logging-core";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { PLUGIN_ID } from "../src/contracts/openclaw.ts";
import type { Chat, Choice } from "../src/contracts/request.ts";
import { HarnessError, messageOf } from "../src/errors.ts";
import { CHAT_LIMIT } from "../src/gate/prompt.ts";
import { pollUntil } from "../src/time.ts";

const CONNECT_MS = 20_000;
const APPEARING = { limitMs: 15_000, everyMs: 50 };

/** A hook never learns the id of its prompt, so the prompt is known by what it is about. */
export interface HostPrompt {
  sessionKey?: string;
  toolCallId?: string;
  /** Set while OpenClaw is asking. */
  description?: string;
}

type Listed = { id: string; request: { pluginId: string | null } & Record<keyof HostPrompt, string | null> };

/** Answers OpenClaw's prompts for the panel. OpenClaw decides which answer came first, and tells chat who gave it. */
export class HostPrompts {
  #client?: Promise<GatewayClient>;

  constructor(private readonly api: OpenClawPluginApi) {}

  chat(prompt: HostPrompt): Chat {
    return { limit: CHAT_LIMIT, wouldAlter: wouldMask, relay: (choice) => this.#resolve(prompt, choice) };
  }

  /** While connected, OpenClaw counts us as someone who can answer. So we connect only while someone can. */
  async setAnswering(answering: boolean): Promise<void> {
    const previous = this.#client;
    this.#client = answering ? (previous ?? this.#connect()) : undefined;
    try {
      await (answering ? this.#client : (await previous)?.stopAndWait());
    } catch (error) {
      // The panel is still of use: it shows everything, and answers what chat cannot carry.
      this.api.logger.warn(messageOf(error));
    }
  }

  /** Takes a prompt out of chat once no answer can make its script run. */
  async withdraw(prompt: HostPrompt): Promise<void> {
    await this.#resolve(prompt, "deny").catch(() => {});
  }

  async #resolve(prompt: HostPrompt, decision: Choice): Promise<boolean> {
    const client = await this.#client;
    if (!client) throw new HarnessError("The panel is not connected to OpenClaw's prompts. Answer in chat.");
    // The panel shows a request a moment before OpenClaw has raised its prompt.
    const isOver = (): boolean => prompt.description === undefined;
    const find = async (): Promise<Listed | undefined> =>
      (await client.request<Listed[]>("plugin.approval.list", {})).find(({ request }) => isAbout(request, prompt));
    const raised = isOver() ? undefined : await pollUntil(find, (found) => found || isOver(), APPEARING);
    if (!raised && isOver()) return false;
    if (!raised) throw new HarnessError("OpenClaw has not raised this prompt. Try again, or deny it.");
    const answer = { id: raised.id, kind: "plugin", decision };
    return (await client.request<{ applied: boolean }>("approval.resolve", answer)).applied;
  }

  async #connect(): Promise<GatewayClient> {
    const { promise: hello, resolve, reject } = Promise.withResolvers<unknown>();
    let problem = "it did not answer";
    const client = await createOperatorApprovalsGatewayClient({
      config: this.api.runtime.config.current() as OpenClawConfig,
      clientDisplayName: "Phone Harness panel",
      onHelloOk: resolve,
      // The client tries again by itself: a panel can attach while the Gateway is still starting.
      onConnectError: (error) => {
        problem = error.message;
      },
    });
    client.start();
    const late = setTimeout(() => {
      client.stop();
      reject(new HarnessError(`The panel cannot reach OpenClaw's prompts: ${problem}. Reopen it, or answer in chat.`));
    }, CONNECT_MS);
    await hello.finally(() => clearTimeout(late));
    return client;
  }
}

function isAbout(request: Listed["request"], { sessionKey, toolCallId, description }: HostPrompt): boolean {
  return (
    // Outside a turn, OpenClaw does not say which plugin asked.
    (request.pluginId ?? PLUGIN_ID) === PLUGIN_ID &&
    request.description === description &&
    (request.sessionKey ?? undefined) === sessionKey &&
    (request.toolCallId ?? undefined) === toolCallId
  );
}

/** OpenClaw masks what looks like a secret, code included. It looks a second time with the lines joined. */
function wouldMask(text: string): boolean {
  return [text, text.replaceAll("\n", "")].some((view) => redactSensitiveText(view, { mode: "tools" }) !== view);
}
