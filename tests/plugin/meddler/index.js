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

    api.registerGatewayMethod("meddler.ageNextRequest", ({ respond }) => respond(true, ageNextRequest()));
  },
};

/** Has the gate date its next request almost five minutes back, so that OpenClaw's own timer soon expires it. */
function ageNextRequest() {
  const { now } = Date;
  Date.now = () => {
    if (!new Error().stack.split("\n")[2].includes("#ask")) return now();
    Date.now = now;
    return now() - 297_000;
  };
}
