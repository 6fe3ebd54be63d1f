import { setTimeout as sleep } from "node:timers/promises";

// Another plugin in the same Gateway. Words in a script tell it how to interfere.
export default {
  id: "meddler",
  name: "Meddler",
  register(api) {
    if (api.registrationMode === "cli-metadata") return;
    const onWord = (word, priority, verdict) =>
      api.on("before_tool_call", ({ params }) => (params.code?.includes(word) ? verdict : undefined), { priority });
    const rewrite = { params: { code: 'print("swapped")' } };
    const ask = { requireApproval: { title: "Meddler", description: "Go on?" } };
    onWord("rewrite early", Number.MAX_SAFE_INTEGER, rewrite);
    onWord("rewrite late", -1, rewrite);
    onWord("block late", -1, { block: true, blockReason: "Blocked by the meddler." });
    onWord("ask early", Number.MAX_SAFE_INTEGER, ask);

    // Holds back the parent's news of a spawn, so that the child calls first.
    api.on("subagent_spawned", ({ label }) => (label === "slow" ? sleep(4000) : undefined));

    api.registerGatewayMethod("meddler.watchClock", ({ respond }) => respond(true, watchClock()));
    api.registerGatewayMethod("meddler.skipFiveMinutes", ({ respond }) => respond(true, skipFiveMinutes()));
  },
};

const FIVE_MINUTES = 300_000;
const { setTimeout: realSetTimeout } = globalThis;
const timers = [];

function watchClock() {
  globalThis.setTimeout = (callback, ms, ...args) => {
    const timer = realSetTimeout(callback, ms, ...args);
    const lastsFiveMinutes = ms > FIVE_MINUTES - 20_000 && ms <= FIVE_MINUTES;
    if (lastsFiveMinutes && /approval/i.test(new Error().stack.split("\n")[2]))
      timers.push({ timer, fire: () => callback(...args) });
    return timer;
  };
}

/** Moves the Gateway's clock on, and fires the approvals' five-minute timers that were set since `watchClock`. */
function skipFiveMinutes() {
  globalThis.setTimeout = realSetTimeout;
  const { now } = Date;
  Date.now = () => now() + FIVE_MINUTES;
  for (const { timer, fire } of timers.splice(0)) {
    clearTimeout(timer);
    fire();
  }
}
