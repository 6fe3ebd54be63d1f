import which from "which";
import { node24 } from "../../tests/support/peers.ts";
import { CONTENDERS, type ContenderName } from "./contenders.ts";
import { measureEmptyScript, measureTasks } from "./measure.ts";
import { failureList, roundTripTable, targetTable, timeTable } from "./report.ts";
import { TASK_NAMES } from "./tasks.ts";

/** Runs the same tasks through us, the Phone Harness package and agent-device. */
export async function comparePeers(): Promise<void> {
  await Promise.all([which("adb"), which("uvx")]);
  if (!node24.present) throw new Error(`agent-device needs ${node24.name}. Get it with ${node24.enable}.`);
  const everyone = Object.keys(CONTENDERS) as ContenderName[];
  const asDocumented = everyone.filter((name) => !/(shortcuts|floor)$/.test(name));

  const empty = await measureEmptyScript();
  // The `phone` profile is nearly all waiting, so its long tasks run meanwhile, each on a phone of its own.
  const list = measureTasks("phone", everyone, ["list"]);
  const instant = await measureTasks("instant", asDocumented, TASK_NAMES);
  const navigation = measureTasks("phone", everyone, ["navigation"]);
  const others = measureTasks("phone", everyone, ["example", "form", "screenshot", "crowd"]);
  const phone = (await Promise.all([list, navigation, others])).flat();

  const sections = {
    Targets: targetTable(phone, empty),
    "Seconds on the `phone` profile (simulated)": timeTable(phone),
    "Round trips on the `phone` profile (simulated)": roundTripTable(phone),
    "Seconds on the `instant` profile": timeTable(instant),
    "Round trips on the `instant` profile": roundTripTable(instant),
    "Failed on the `phone` profile": failureList(phone),
    "Failed on the `instant` profile": failureList(instant),
  };
  for (const [heading, body] of Object.entries(sections)) if (body) console.log(`\n### ${heading}\n\n${body}`);
  if ([...phone, ...instant].some(({ contender, failure }) => failure && /^(stock|reader)/.test(contender))) {
    process.exitCode = 1;
  }
}
