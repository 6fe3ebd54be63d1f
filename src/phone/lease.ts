import { unlinkSync } from "node:fs";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { HarnessError, hasCode } from "../errors.ts";
import { identify, isAlive } from "../processes/identity.ts";
import type { ProcessId, RunTrace } from "../processes/types.ts";
import { stateFolder } from "../settings/folders.ts";
import { filesIn, readJsonOrNothing, writeJson } from "../settings/json-file.ts";
import { idOf } from "../short-id.ts";

// Each contender keeps one file in the phone's folder, named so that the files sort by arrival. The first in line
// marks its file as held and then looks again: of two that do so at once, at least one sees the other and backs off.

const LEASE_WAIT_MS = 120_000;
const POLL_MS = 15;
const SWEEP_MS = 500;

interface Claim {
  version: 1;
  phone: string;
  holder: string;
  runId: string;
  owner: ProcessId;
  since: number;
  state: "waiting" | "held" | "reserved";
}

/** Enough of the shape to tell a damaged file from a claim. */
const processId = z.object({ pid: z.number(), started: z.string() });
const claimSchema = z.object({ owner: processId });
const traceSchema = z.object({ tag: z.string(), root: processId });

export interface Lease {
  /** The phone's id. */
  id: string;
  holder: string;
  runId: string;
  since: number;
  /** The run is over, but its stop is not confirmed. */
  reserved: boolean;
  waiting: { holder: string; runId: string; since: number }[];
}

export interface HeldLease {
  /** Lets another process stop the script should this one crash. */
  track(trace: RunTrace): void;
  reserve(): void;
  release(): void;
}

export interface LeaseRequest {
  phone: string;
  holder: string;
  runId: string;
  signal: AbortSignal;
  waitMs?: number;
  onWait?(holder: string): void;
}

export class PhoneBusy extends HarnessError {}

const leasesFolder = (): string => join(stateFolder(), "leases");
let arrivals = 0;
let self: ProcessId | undefined;

export async function takeLease({ signal, waitMs = LEASE_WAIT_MS, onWait, ...who }: LeaseRequest): Promise<HeldLease> {
  const folder = join(leasesFolder(), idOf(who.phone));
  const path = join(folder, `${Date.now()}-${String(arrivals++).padStart(9, "0")}-${who.runId}.json`);
  self ??= await identify(process.pid);
  if (!self) throw new HarnessError("Cannot read the process table, so no script could be stopped. Run doctor.");
  const claim: Claim = { version: 1, ...who, owner: self, since: Date.now(), state: "waiting" };
  const save = (change: Partial<Claim>): void => writeJson(path, Object.assign(claim, change), { fsync: false });
  const release = (): void => removeClaim(path);
  const others = (): string[] => filesIn(folder).filter((other) => other !== path);
  const rival = (paths = others()): Claim | undefined => claimsAt(paths).find(({ state }) => state !== "waiting");

  const take = (): boolean => {
    const line = others();
    if (line.some((other) => other < path) || rival(line)) return false;
    save({ state: "held", since: Date.now() });
    if (!rival()) return true;
    save({ state: "waiting" });
    return false;
  };

  try {
    signal.throwIfAborted();
    if (!take()) {
      save({});
      const deadline = Date.now() + waitMs;
      let sweptAt = 0;
      let announced: string | undefined;
      do {
        if (Date.now() - sweptAt > SWEEP_MS) {
          await sweep(folder);
          sweptAt = Date.now();
          const ahead = rival();
          if (ahead && ahead.runId !== announced) onWait?.(ahead.holder);
          announced = ahead?.runId;
        }
        if (Date.now() > deadline) throw busy(who.phone, rival(), waitMs);
        await sleep(POLL_MS, undefined, { signal });
      } while (!take());
    }
  } catch (error) {
    release();
    throw error;
  }
  const track = (trace: RunTrace): void => writeJson(tracePath(path), trace, { fsync: false });
  return { track, reserve: () => save({ state: "reserved" }), release };
}

function busy(phone: string, claim: Claim | undefined, waitMs: number): PhoneBusy {
  const holder = claim ? `${claim.holder} (run ${claim.runId})` : "earlier scripts";
  const why = claim?.state === "reserved" ? `reserved until ${holder} is confirmed stopped` : `held by ${holder}`;
  return new PhoneBusy(`The phone ${phone} is busy: after ${waitMs / 1000} s it is still ${why}. Try again later.`);
}

/** The phones that are taken. */
export function listLeases(): Lease[] {
  return phoneFolders().flatMap((folder) => {
    const claims = claimsAt(filesIn(folder));
    const held = claims.find(({ state }) => state !== "waiting");
    if (!held) return [];
    const summary = ({ holder, runId, since }: Claim): Lease["waiting"][number] => ({ holder, runId, since });
    const waiting = claims.filter((claim) => claim !== held).map(summary);
    return [{ id: held.phone, ...summary(held), reserved: held.state === "reserved", waiting }];
  });
}

/** Frees the phones of crashed holders, each once its script is confirmed gone. */
export async function sweepLeases(): Promise<void> {
  await Promise.all(phoneFolders().map(sweep));
}

async function sweep(folder: string): Promise<void> {
  for (const path of filesIn(folder)) {
    // Claims are written atomically, so an unreadable one is from before a power cut.
    const claim = readClaim(path);
    if (!claim || (await isAbandoned(claim, path))) removeClaim(path);
  }
}

async function isAbandoned({ owner }: Claim, path: string): Promise<boolean> {
  if (await isAlive(owner)) return false;
  const trace = traceSchema.safeParse(readJsonOrNothing(tracePath(path))).data;
  const { stopRun } = await import("../processes/stop.ts");
  return !trace || stopRun(trace);
}

/** A file of its own, because replacing the claim would make ext4 write it out to the disk. */
const tracePath = (claimPath: string): string => `${claimPath}.trace`;

function removeClaim(path: string): void {
  for (const file of [tracePath(path), path]) {
    try {
      unlinkSync(file);
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
    }
  }
}

const claimsAt = (paths: string[]): Claim[] => paths.flatMap((path) => readClaim(path) ?? []);

function readClaim(path: string): Claim | undefined {
  const stored = readJsonOrNothing(path);
  return claimSchema.safeParse(stored).success ? (stored as Claim) : undefined;
}

const phoneFolders = (): string[] => filesIn(leasesFolder(), "").filter((path) => !extname(path));
