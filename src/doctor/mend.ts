import { agrees, say } from "../dialogue.ts";
import { HarnessError } from "../errors.ts";
import type { Remedy, Result } from "./check.ts";
import { describe } from "./wording.ts";

/**
 * Offers each remedy once, and examines everything again after one has run, since that can bring the next problem to
 * light. Resolves to the latest results.
 */
export async function mend(
  first: Result[],
  examineAgain: () => Promise<Result[]>,
  unattended: boolean,
): Promise<Result[]> {
  const offered = new Set<string>();
  const keyOf = ({ id, remedy }: Result): string => `${id} ${remedy?.plan}`;
  const isDue = (result: Result): boolean => !offered.has(keyOf(result)) && !(unattended && result.remedy?.attended);
  let results = first;
  for (;;) {
    const result = results.find((one) => one.remedy && isDue(one));
    if (!result?.remedy) return results;
    offered.add(keyOf(result));
    say([`\n${result.id}: ${result.detail}`, ...result.remedy.plan].join("\n  "));
    if (!unattended && !(await agrees(result.remedy.question))) continue;
    await apply(result.remedy, unattended);
    const before = results;
    results = await examineAgain();
    const isNews = (now: Result): boolean =>
      now.id === result.id || before.find(({ id }) => id === now.id)?.status !== now.status;
    say(
      [
        "Checked again:",
        ...results.filter((now) => !now.irrelevant && isNews(now)).map((now) => describe(now, true)),
      ].join("\n"),
    );
  }
}

async function apply(remedy: Remedy, unattended: boolean): Promise<void> {
  try {
    await remedy.apply({ unattended });
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    say(`That did not work. ${error.message}`);
  }
}
