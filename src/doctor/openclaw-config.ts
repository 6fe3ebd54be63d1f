import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import JSON5 from "json5";
import * as z from "zod/mini";
import { HarnessError, messageOf } from "../errors.ts";
import { describeIssue } from "../validate.ts";

/** OpenClaw's own limit. */
const MAX_INCLUDE_DEPTH = 10;

const text = z.optional(z.string());
const names = z.optional(z.array(z.string()));
const flag = z.optional(z.boolean());
const part = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.optional(z.object(shape));
const byName = <Value extends z.ZodMiniType>(value: Value) => z.optional(z.record(z.string(), value));

const tools = part({ profile: text, allow: names, alsoAllow: names, deny: names });
const runtime = part({ agentRuntime: part({ id: text }) });
const agent = part({
  tools,
  sandbox: part({ mode: text }),
  model: z.optional(z.union([z.string(), z.object({ primary: text })])),
  models: byName(runtime),
  timeoutSeconds: z.optional(z.number()),
});

// Only what the checks read. The file also holds secrets, which parsing drops.
const schema = z.object({
  meta: part({ lastTouchedVersion: text }),
  tools,
  agents: part({ defaults: agent, entries: byName(agent) }),
  models: part({ providers: byName(runtime) }),
  diagnostics: part({ enabled: flag }),
  env: part({ PHONE_HARNESS_CLASSIFIER_AUTO_RUN: text, vars: part({ PHONE_HARNESS_CLASSIFIER_AUTO_RUN: text }) }),
  plugins: part({
    enabled: flag,
    allow: names,
    deny: names,
    entries: part({ "phone-harness": part({ enabled: flag, config: part({ classifierAutoRun: flag }) }) }),
  }),
});

export type OpenClawConfig = z.infer<typeof schema>;
export type ToolRules = z.infer<typeof tools>;

/** Read from the file, because the `openclaw` command takes many seconds. Undefined when there is none. */
export function readOpenClawConfig(): OpenClawConfig | undefined {
  const path = variablePath("OPENCLAW_CONFIG_PATH") ?? join(openClawFolder(), "openclaw.json");
  if (!existsSync(path)) return undefined;
  const parsed = schema.safeParse(load(path, 0));
  if (parsed.success) return parsed.data;
  throw new HarnessError(`Cannot use ${path}: ${describeIssue(parsed.error)}. Run \`openclaw doctor\`.`);
}

/** A variable in the .env file that a Gateway loads as it starts. */
export function dotEnvVariable(name: string): string | undefined {
  const path = join(openClawFolder(), ".env");
  return existsSync(path) ? (parseEnv(readFileSync(path, "utf8")) as NodeJS.Dict<string>)[name] : undefined;
}

function openClawFolder(): string {
  const profile = process.env.OPENCLAW_PROFILE?.trim();
  const name = profile && profile.toLowerCase() !== "default" ? `.openclaw-${profile}` : ".openclaw";
  return variablePath("OPENCLAW_STATE_DIR") ?? join(variablePath("OPENCLAW_HOME") ?? homedir(), name);
}

function variablePath(name: string): string | undefined {
  return process.env[name]?.trim().replace(/^~(?=$|[\\/])/, homedir) || undefined;
}

function load(path: string, depth: number): unknown {
  try {
    if (depth > MAX_INCLUDE_DEPTH) throw new Error("its $include files nest too deeply");
    return JSON5.parse(readFileSync(path, "utf8"), (_key, value: unknown) => {
      if (!isObject(value) || !("$include" in value)) return value;
      const { $include, ...siblings } = value;
      const included = [$include].flat().map((file) => load(resolve(dirname(path), String(file)), depth + 1));
      return [...included, ...(Object.keys(siblings).length > 0 ? [siblings] : [])].reduce(merge);
    });
  } catch (error) {
    if (error instanceof HarnessError) throw error;
    throw new HarnessError(`Cannot read ${path}: ${messageOf(error)}. Run \`openclaw doctor\`.`);
  }
}

function merge(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isObject(earlier) || !isObject(later)) return later;
  const merged = Object.entries(later).map(([key, value]) => [key, merge(earlier[key], value)]);
  return { ...earlier, ...Object.fromEntries(merged) };
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
