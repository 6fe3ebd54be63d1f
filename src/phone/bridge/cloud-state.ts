import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { HarnessError } from "../../errors.ts";
import { stateFolder } from "../../settings/folders.ts";
import { readChecked, writeJson } from "../../settings/json-file.ts";

const secret = z.string().check(z.minLength(1));
const adbLink = z.object({ kind: z.literal("adb"), host: z.string(), port: z.coerce.number(), code: secret });
const controlLink = z.object({ kind: z.literal("control"), url: secret, token: secret });
const link = z.discriminatedUnion("kind", [adbLink, controlLink]);

// Loose, because older files put an adb link's fields on the session itself.
const record = z.looseObject({
  sid: z.string(),
  platform: z.nullish(z.string()),
  label: z.nullish(z.string()),
  expires_at: z.nullish(z.number()),
});
const cloudFile = z.object({
  session: z.nullish(record),
  sessions: z.nullish(z.record(z.string(), record)),
  gone: z.nullish(record),
});

const facts = z.object({
  sid: z.string(),
  kind: z.enum(["cloud-android", "cloud-iphone"]),
  model: z.string(),
  expiresAt: z.optional(z.number()),
  adbAddress: z.optional(z.string()),
});
const attachmentFile = z.object({ version: z.literal(1), session: facts, detached: z.boolean() });

export type AdbLink = z.infer<typeof adbLink>;
export type Link = z.infer<typeof link>;
/** A session without a link has ended. */
export type CloudSession = z.infer<typeof facts> & { link?: Link };

export interface CloudState {
  /** The session that scripts follow, even when it has ended. */
  attached?: CloudSession;
  /** Every session on record, the attached one included. */
  sessions: CloudSession[];
}

const attachmentPath = (): string => join(stateFolder(), "cloud-attachment.json");

/**
 * The package erases a dead session once it has reported it, and the next script would then land on the personal
 * phone. So we keep our own note of the attached session, which only `detach` or another attachment ends.
 */
export function readCloudState(): CloudState {
  const file = readChecked(join(stateFolder(), "cloud.json"), cloudFile);
  const noted = readChecked(attachmentPath(), attachmentFile);
  const recorded = file?.session ?? file?.gone;
  const latest: CloudSession | undefined = recorded ? toSession(recorded) : noted?.session;
  const detached = noted?.detached && noted.session.sid === latest?.sid && !latest.link;
  const attached = detached ? undefined : latest;
  if (attached && !isDeepStrictEqual(noted, attachmentNote(attached, false))) {
    writeJson(attachmentPath(), attachmentNote(attached, false));
  }
  const others = Object.values(file?.sessions ?? {}).filter(({ sid }) => sid !== attached?.sid);
  return { attached, sessions: [...(attached ? [attached] : []), ...others.map(toSession)] };
}

/** Records that the owner has let go of an ended session. */
export function detach(session: CloudSession): void {
  writeJson(attachmentPath(), attachmentNote(session, true));
}

/** The session that PHONE_HARNESS_SESSION names, else the attached one. */
export function chosenSession(): CloudSession | undefined {
  const { attached, sessions } = readCloudState();
  const wanted = process.env.PHONE_HARNESS_SESSION;
  if (!wanted) return attached;
  const matches = sessions.filter(({ sid }) => sid.startsWith(wanted));
  const match = matches.length === 1 ? matches[0] : matches.find(({ sid }) => sid === wanted);
  if (match) return match;
  throw new HarnessError(
    `PHONE_HARNESS_SESSION=${wanted} matches ${matches.length} cloud sessions on this computer, and no other phone ` +
      "was used. Find the id with `phone-harness cloud ls` and run `phone-harness cloud use ID`, or unset the variable.",
  );
}

/** How to reach this very session now. Its grant may have been renewed, or it may have ended, since it was chosen. */
export function currentLink(session: CloudSession): Link {
  const current = readCloudState().sessions.find(({ sid }) => sid === session.sid);
  if (current?.link) return current.link;
  throw endedError(current ?? session);
}

export function sessionState({ link, expiresAt }: CloudSession): "ready" | "expired" | "lost" {
  if (hasPassed(expiresAt)) return "expired";
  return link ? "ready" : "lost";
}

export function endedError(session: CloudSession): HarnessError {
  return new HarnessError(
    `Cloud session ${session.sid} ${hasPassed(session.expiresAt) ? "has expired" : "is lost"}, and no other phone ` +
      "was used. The owner can rent another with `phone-harness cloud start`, or go back to this computer's phone " +
      "with `phone-harness cloud stop`.",
  );
}

/** Text with a link's credentials taken out. */
export function redact(text: string, link: Link): string {
  const secrets = link.kind === "adb" ? [link.code] : [link.url.replace(/\/+$/, ""), link.token];
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
}

function toSession(stored: z.infer<typeof record>): CloudSession {
  const reach = link.safeParse(stored.link ?? { ...stored, kind: "adb" }).data;
  const iphone = reach ? reach.kind === "control" : stored.platform === "ios";
  const expiresAt = stored.expires_at ? Math.round(stored.expires_at * 1000) : undefined;
  return {
    sid: stored.sid,
    kind: iphone ? "cloud-iphone" : "cloud-android",
    model: stored.label || (iphone ? "iPhone" : "Android"),
    ...(expiresAt && { expiresAt }),
    ...(reach?.kind === "adb" && { adbAddress: `${reach.host}:${reach.port}` }),
    link: hasPassed(expiresAt) ? undefined : reach,
  };
}

/** Parsing drops the link, so that our file holds no credential. */
function attachmentNote(session: CloudSession, detached: boolean): z.infer<typeof attachmentFile> {
  return { version: 1, session: facts.parse(session), detached };
}

const hasPassed = (time: number | undefined): boolean => time !== undefined && time <= Date.now();
