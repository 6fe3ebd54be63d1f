import type { Grant } from "../contracts/state.ts";
import type { TrustedScript } from "../settings/settings.ts";
import { idOf, randomId } from "../short-id.ts";

type SessionGrant = Grant & { session: string };

/** What "always allow" has granted. It lives in memory only, so a reload or a restart ends it. */
export class Grants {
  #grants: SessionGrant[] = [];

  list(): Grant[] {
    return this.#grants.map(({ session: _, ...grant }) => grant);
  }

  add(grant: Omit<SessionGrant, "id" | "since">): void {
    const same = ({ session, phone, scope }: SessionGrant): boolean =>
      session === grant.session && phone === grant.phone && scope === grant.scope;
    if (!this.#grants.some(same)) this.#grants.push({ ...grant, id: randomId(), since: Date.now() });
  }

  covers(session: string | undefined, phone: string, confined: boolean): boolean {
    return this.#grants.some(
      (grant) => grant.session === session && grant.phone === phone && (grant.scope === "all" || confined),
    );
  }

  /** Returns whether any grant matched. */
  drop(matches: (grant: SessionGrant) => boolean): boolean {
    const count = this.#grants.length;
    this.#grants = this.#grants.filter((grant) => !matches(grant));
    return this.#grants.length < count;
  }
}

export function trustedGrant({ phone, code, since }: TrustedScript): Grant {
  return { id: idOf(phone, code), scope: "trusted", who: "this exact script", phone, since, code };
}
