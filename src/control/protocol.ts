import type { Socket } from "node:net";
import { join } from "node:path";
import split from "split2";
import * as z from "zod/mini";
import type { HostFacts } from "../contracts/host-facts.ts";
import type { HistoryEntry, PanelState } from "../contracts/state.ts";
import { stateFolder } from "../settings/folders.ts";

// A core and its panels exchange lines of JSON over a local socket.

export interface CoreEvents {
  change: [];
  /** A run has started, saved a screenshot, or ended. A listener that cannot store it throws. */
  record: [HistoryEntry];
}

export type CoreSnapshot = Pick<
  PanelState,
  "approvals" | "runs" | "grants" | "settings" | "paused" | "blockedApps" | "notices"
> & { hostKeepsAutoRun: boolean; host?: HostFacts };

/** What the control socket serves. */
export interface Controlled {
  snapshot(): CoreSnapshot;
  /** Refreshes what costs too much to keep current while nobody looks. */
  measure(): Promise<void>;
  obey(command: CoreCommand): Promise<void>;
}

const id = z.string();
const coreCommand = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("answer"),
    id,
    choice: z.enum(["allow-once", "allow-always", "allow-phone-only", "deny"]),
    by: z.enum(["panel", "command"]),
  }),
  z.object({ type: z.enum(["kill", "revoke"]), id }),
  z.object({ type: z.literal("screenshot"), id, phone: id }),
  z.object({ type: z.literal("confirm"), digests: z.array(z.string()) }),
  z.object({ type: z.literal("examine") }),
  z.object({ type: z.literal("auto-run"), value: z.boolean() }),
]);
export type CoreCommand = z.infer<typeof coreCommand>;

export const requestSchema = z.object({
  token: z.string(),
  seq: z.number(),
  /** `status` asks for one snapshot. `attach` asks for all; with `answers`, the client is someone who can answer. */
  command: z.union([
    z.object({ type: z.literal("status") }),
    z.object({ type: z.literal("attach"), answers: z.boolean() }),
    coreCommand,
  ]),
});
export type Request = z.infer<typeof requestSchema>;

/** Every message carries the state, so that a reply and its effect arrive together. */
export interface Message {
  snapshot: CoreSnapshot;
  /** The requests that ended since the last message. */
  ended: HistoryEntry[];
  reply?: { seq: number; error?: string };
}

/** The file by which a core is found. Only its owner can read it, and the token proves that a client has. */
export const nameplateSchema = z.object({
  version: z.literal(1),
  id,
  client: z.string(),
  pid: z.number(),
  address: z.string(),
  token: z.string(),
});
export type Nameplate = z.infer<typeof nameplateSchema>;

export const coresFolder = (): string => join(stateFolder(), "cores");

/** Hangs up on anything that is not JSON or is too long. */
export function readLines(socket: Socket, maxLength: number, onValue: (value: unknown) => void): void {
  socket.on("error", () => socket.destroy());
  socket
    .pipe(split((line: string) => ({ value: JSON.parse(line) }), { maxLength }))
    .on("data", ({ value }: { value: unknown }) => onValue(value))
    .on("error", () => socket.destroy());
}
