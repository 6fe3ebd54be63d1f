import { mkdirSync } from "node:fs";
import {
  type CoreInfo,
  HISTORY_SHOWN,
  type HistoryEntry,
  type PanelState,
  type PhoneList,
} from "../contracts/state.ts";
import { messageOf } from "../errors.ts";
import { autoRunToggle } from "../gate/auto-run.ts";
import { trustedGrant } from "../gate/grants.ts";
import { listLeases, sweepLeases } from "../phone/lease.ts";
import { filesIn, unwritable } from "../settings/json-file.ts";
import { defaultSettings, readSettings, type Settings } from "../settings/settings.ts";
import { telemetryToggle } from "../settings/telemetry.ts";
import { readHistory } from "./history.ts";
import { Link } from "./link.ts";
import { type CoreSnapshot, coresFolder, type Nameplate, type Request } from "./protocol.ts";

const RELOAD_MS = 200;

/** Every running core, the leases and history, as one state. */
export class Monitor {
  readonly #links = new Map<string, Link>();
  readonly #opening = new Set<string>();
  readonly #listeners = new Set<() => void>();
  /** Why a core cannot be watched, by its file. */
  readonly #troubles = new Map<string, string>();
  #lostGateway?: CoreInfo;
  #history: HistoryEntry[] = [];
  #phones: PhoneList = { phones: [], problems: [] };
  #state?: PanelState;
  #watcher?: Promise<{ close(): Promise<void> }>;
  #reload?: NodeJS.Timeout;
  #closed = false;

  /** Reads the state once. That does not make this process someone who can answer. */
  async look(): Promise<this> {
    await Promise.all([
      sweepLeases().catch(() => {}),
      ...filesIn(coresFolder()).map((path) => this.#link(path, { type: "status" })),
    ]);
    this.#reloadHistory();
    return this;
  }

  /** Follows every core, present and future, as a panel; one that `answers` is asked what chat cannot carry. */
  attach({ answers = true } = {}): this {
    try {
      mkdirSync(coresFolder(), { recursive: true, mode: 0o700 });
    } catch (error) {
      throw unwritable(coresFolder(), error);
    }
    this.#reloadHistory();
    const follow = (path: string): void =>
      void (path.endsWith(".json") && this.#link(path, { type: "attach", answers }));
    this.#watcher = import("chokidar").then(({ watch }) =>
      watch(coresFolder(), { depth: 0, ignored: (path) => path.endsWith(".sock") })
        .on("add", follow)
        .on("ready", () => filesIn(coresFolder()).forEach(follow))
        // A short run can come and go before it is linked.
        .on("raw", () => this.#reloadHistorySoon())
        .on("error", (error) => this.#trouble("watch", error)),
    );
    return this;
  }

  get links(): Link[] {
    return [...this.#links.values()];
  }

  state(): PanelState {
    this.#state ??= this.#merge();
    return this.#state;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Takes in a new listing of phones, and whatever changed on disk with no core to say so. */
  async refresh(phones = this.#phones): Promise<void> {
    this.#phones = phones;
    await sweepLeases().catch(() => {});
    if (JSON.stringify(this.#merge()) !== JSON.stringify(this.#state)) this.#changed();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#reload);
    for (const link of this.links) link.close();
    await (await this.#watcher)?.close();
  }

  async #link(path: string, greeting: Request["command"]): Promise<void> {
    if (this.#opening.has(path) || this.#links.has(path)) return;
    this.#opening.add(path);
    const link = await Link.open(path, {
      updated: (ended) => this.#addHistory(ended),
      closed: (gone) => this.#unlink(path, gone),
    }).finally(() => this.#opening.delete(path));
    if (!link || this.#closed) return link?.close();
    this.#links.set(path, link);
    if (isGateway(link.core)) this.#lostGateway = undefined;
    await link.request(greeting).catch((error: unknown) => link.closed || this.#trouble(path, error));
  }

  #unlink(path: string, { core }: Link): void {
    this.#links.delete(path);
    this.#troubles.delete(path);
    if (this.#closed) return;
    if (isGateway(core) && !this.links.some((link) => isGateway(link.core))) this.#lostGateway = coreInfo(core, false);
    this.#reloadHistory();
    void this.refresh();
  }

  #trouble(key: string, error: unknown): void {
    this.#troubles.set(key, messageOf(error));
    this.#changed();
  }

  #reloadHistorySoon(): void {
    this.#reload ??= setTimeout(() => {
      this.#reload = undefined;
      this.#reloadHistory();
    }, RELOAD_MS);
  }

  #reloadHistory(): void {
    this.#history = readHistory({ limit: HISTORY_SHOWN }).entries;
    this.#changed();
  }

  #addHistory(ended: HistoryEntry[]): void {
    if (ended.length > 0) {
      const entries = uniqueById([...ended.toReversed(), ...this.#history]);
      this.#history = entries.slice(0, HISTORY_SHOWN);
    }
    this.#changed();
  }

  #changed(): void {
    this.#state = undefined;
    for (const listener of this.#listeners) listener();
  }

  #merge(): PanelState {
    const notices = [...this.#troubles.values(), ...this.#phones.problems];
    let stored: Settings = defaultSettings();
    try {
      stored = readSettings();
    } catch (error) {
      notices.push(`No script can run. ${messageOf(error)}`);
    }
    const snapshots = this.links.flatMap(({ snapshot }) => snapshot ?? []);
    const all = <Item>(pick: (snapshot: CoreSnapshot) => Item[]): Item[] => snapshots.flatMap(pick);
    const approvals = uniqueById(all(({ approvals }) => approvals));
    const runs = all(({ runs }) => runs);
    // A Gateway's environment may differ from this terminal's, and it is the one that counts.
    const leader = snapshots.find(({ hostKeepsAutoRun }) => hostKeepsAutoRun) ?? snapshots[0];
    const cores = this.links.flatMap(({ core, snapshot }) => (snapshot ? [coreInfo(core, true)] : []));
    return {
      cores: this.#lostGateway ? [...cores, this.#lostGateway] : cores,
      approvals: approvals.toSorted((a, b) => a.askedAt - b.askedAt),
      phones: this.#phones.phones,
      leases: listLeases(),
      runs,
      grants: [...all(({ grants }) => grants), ...stored.trusted.map(trustedGrant)],
      history: this.#history.filter((entry) => !runs.some(({ id }) => id === entry.id)),
      settings: leader?.settings ?? { telemetry: telemetryToggle(stored), classifierAutoRun: autoRunToggle(stored) },
      paused: stored.paused || snapshots.some(({ paused }) => paused),
      blockedApps: leader?.blockedApps ?? stored.blockedApps,
      notices: [...new Set([...notices, ...all(({ notices }) => notices)])],
    };
  }
}

const isGateway = ({ client }: Nameplate): boolean => client === "openclaw";
const coreInfo = ({ id, client, pid }: Nameplate, connected: boolean): CoreInfo => ({ id, client, pid, connected });

function uniqueById<Item extends { id: string }>(items: Item[]): Item[] {
  const seen = new Set<string>();
  return items.filter(({ id }) => !seen.has(id) && seen.add(id));
}
