import type {
  Approval,
  Grant,
  HistoryEntry,
  Lease,
  PanelState,
  Run,
  Toggle,
  ToggleName,
} from "../src/contracts/state.ts";

export const PANES = ["Approvals", "Phones", "Runs", "Grants", "Settings", "History"] as const;
export type PaneName = (typeof PANES)[number];

/** One entry of a pane. The selection holds its id, never its row, since rows move. */
export type Item = { id: string } & (
  | { kind: "approval"; approval: Approval }
  | { kind: "phone"; phone?: PanelState["phones"][number]; lease?: Lease }
  | { kind: "run"; run: Run | HistoryEntry }
  | { kind: "grant"; grant: Grant }
  | { kind: "toggle"; name: ToggleName; toggle: Toggle }
  | { kind: "blocked"; apps: string[] }
  | { kind: "notice"; text: string }
);
export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;

export const runItem = (run: Run | HistoryEntry): Item => ({ kind: "run", id: run.id, run });

export function itemsOf(pane: PaneName, state: PanelState): Item[] {
  switch (pane) {
    case "Approvals":
      return state.approvals.map((approval) => ({ kind: "approval", id: approval.id, approval }));
    case "Phones":
      return phoneItems(state);
    case "Runs":
      return state.runs.map(runItem);
    case "Grants":
      return state.grants.map((grant) => ({ kind: "grant", id: grant.id, grant }));
    case "Settings":
      return settingItems(state);
    case "History":
      return state.history.map(runItem);
  }
}

/** The same item as it is now, unless it has gone. */
export function refreshed(item: Item, state: PanelState): Item | undefined {
  return PANES.flatMap((pane) => itemsOf(pane, state)).find(({ kind, id }) => kind === item.kind && id === item.id);
}

// A lease can outlast its phone's place in the list, as when a cable is pulled during a run.
function phoneItems({ phones, leases }: PanelState): Item[] {
  return [...new Set([...phones, ...leases].map(({ id }) => id))].map((id) => ({
    kind: "phone",
    id,
    phone: phones.find((phone) => phone.id === id),
    lease: leases.find((lease) => lease.id === id),
  }));
}

function settingItems({ settings, blockedApps, notices }: PanelState): Item[] {
  const toggles = ["telemetry", "classifierAutoRun"] as const;
  return [
    ...toggles.map((name): Item => ({ kind: "toggle", id: name, name, toggle: settings[name] })),
    { kind: "blocked", id: "blockedApps", apps: blockedApps },
    ...notices.map((text): Item => ({ kind: "notice", id: text, text })),
  ];
}
