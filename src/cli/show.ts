import { plainHistory, plainHistoryEntry, plainStatus } from "../../tui/plain.ts";
import { readHistory } from "../control/history.ts";
import { say } from "../dialogue.ts";
import { HarnessError } from "../errors.ts";
import type { PhoneInfo } from "../phone/phone.ts";
import { visibleLine } from "../visible-text.ts";
import { type JsonOption, print } from "./action.ts";
import { listPhones, listPhonesOrProblem } from "./phone-list.ts";
import { withMonitor } from "./with-monitor.ts";

const HISTORY_LISTED = 20;

export async function status(options: JsonOption): Promise<void> {
  const listing = listPhonesOrProblem();
  await withMonitor(async (monitor) => {
    await monitor.refresh(await listing);
    print(options, monitor.state(), () => plainStatus(monitor.state()));
  });
}

export async function phones(options: JsonOption): Promise<void> {
  const { phones: found, problems } = await listPhones();
  for (const problem of problems) say(problem);
  const rows = found.map((phone) =>
    [phone.id, phone.name ?? "-", phone.kind, phone.model, stateOf(phone)].map(visibleLine),
  );
  const table = [["ID", "NAME", "KIND", "MODEL", "STATE"], ...rows];
  const pad = (cell: string, column: number): string =>
    cell.padEnd(Math.max(...table.map((row) => row[column]?.length ?? 0)));
  print(options, found, () =>
    found.length > 0
      ? table.map((row) => row.map(pad).join("  ").trimEnd()).join("\n")
      : "No phone is attached. `phone-harness doctor` helps to attach one; `--phone virtual` needs none.",
  );
}

function stateOf({ state, expiresAt = 0, billedPerMinute }: PhoneInfo): string {
  const minutes = Math.ceil((expiresAt - Date.now()) / 60_000);
  return [state, minutes > 0 && `${minutes} min left`, billedPerMinute && "bills by the minute"]
    .filter(Boolean)
    .join(", ");
}

export async function history(id: string | undefined, options: JsonOption & { limit?: number }): Promise<void> {
  const { entries, damaged } = readHistory({ id, limit: options.limit ?? (options.json ? undefined : HISTORY_LISTED) });
  for (const path of damaged) say(`Passed over ${path}, which is damaged. The other entries are whole.`);
  // Until a run ends, its entry reads as it would after a crash.
  const unfinished = entries.some(({ endedAt }) => endedAt === undefined);
  const running = unfinished ? await withMonitor((monitor) => monitor.state().runs.map((run) => run.id)) : [];
  const past = entries.filter((entry) => !running.includes(entry.id));
  if (id === undefined) return print(options, past, () => plainHistory(past));
  const [entry] = past;
  if (!entry) throw new HarnessError(`No past run has the id ${id}. \`phone-harness history\` lists them.`);
  print(options, past, () => plainHistoryEntry(entry));
}
