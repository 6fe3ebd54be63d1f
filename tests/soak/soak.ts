import { setTimeout as sleep } from "node:timers/promises";
import { livingProcesses } from "./evidence.ts";
import { EVERYDAY_FAULTS, HOST_FAULTS } from "./faults.ts";
import { Owner } from "./owner.ts";
import { PHONES, planScripts, SESSIONS, shuffled } from "./plan.ts";
import { until } from "./rig.ts";

const LEAST_ROUNDS = 4;
const MOST_PER_ROUND = 500;
const SETTLE_MS = 1000;
/** A session that is refused tries again, as an agent would, but not so fast that an outage uses up the plan. */
const BACK_OFF_MS = 500;

/**
 * Sends the scripts in rounds, and takes a reading in the quiet after each. The first half has the faults that replace
 * the core. The second half is one core's life, in which a leak would add up.
 */
export async function soak(rig, { count, seed }) {
  const scripts = planScripts(count, seed);
  const owner = new Owner(rig);
  const rounds = Math.max(LEAST_ROUNDS, Math.ceil(count / MOST_PER_ROUND));
  const size = Math.ceil(count / rounds);
  const history = new Map();
  const readings = [];
  const began = Date.now();

  for (let round = 0; round < rounds; round++) {
    const steady = round >= rounds / 2;
    const hostFaults = steady ? [] : [HOST_FAULTS[round % HOST_FAULTS.length]];
    const faults = shuffled([...EVERYDAY_FAULTS, ...hostFaults], seed + round);
    await playRound({ rig, owner, round }, scripts.slice(round * size, (round + 1) * size), faults);

    await until(() => rig.panel.state().cores.length === 1 && rig.panel.state().runs.length === 0);
    await sleep(SETTLE_MS);
    // History keeps only its latest entries, so it is read as it grows.
    const { stdout } = await rig.command(["history", "--json", "--limit", String(size * 2)]);
    for (const entry of JSON.parse(stdout)) history.set(entry.id, entry);
    const sent = Math.min(count, (round + 1) * size);
    const reading = { ...(await rig.request("probe.read")), sent, steady, processes: livingProcesses() };
    readings.push(reading);
    const figures = `${(reading.bytes / 1e6).toFixed(1)} MB, ${reading.objects} objects, ${reading.handles} handles, ${reading.processes.length} processes`;
    process.stderr.write(`Soak: ${sent} scripts in ${Math.round((Date.now() - began) / 1000)} s; ${figures}\n`);
  }
  return { scripts, history: [...history.values()], readings };
}

async function playRound({ rig, owner, round }, scripts, faults) {
  let dealt = 0;
  let allowed = 0;
  const sessions = Array.from({ length: SESSIONS }, async (_, session) => {
    while (dealt < scripts.length) {
      if (dealt >= allowed) await sleep(20);
      else {
        const script = scripts[dealt++];
        await owner.send(script, session);
        if (!script.consented && !script.asked) await sleep(BACK_OFF_MS);
      }
    }
  });

  // Each fault has its share of the round's scripts, so that none strikes an idle system.
  const strike = async () => {
    for (const [index, fault] of faults.entries()) {
      const [from, to] = [index, index + 1].map((share) => Math.floor((scripts.length * share) / faults.length));
      allowed = to;
      while (dealt < (from + to) / 2) await sleep(20);
      const busy = () => scripts.slice(0, to).some(({ result }) => !result);
      await fault({ rig, owner, busy, phone: rig.phones[(round + index) % PHONES] });
    }
  };
  await Promise.all([...sessions, strike()]).finally(() => {
    dealt = scripts.length;
  });
}
