import type { ProcessRow, RunTrace } from "./types.ts";

/** Picks a run's processes out of one table after another, and remembers them for when they no longer look it. */
export class RunMembers {
  /** The run's process groups, as of the last table. */
  groups: ReadonlySet<number>;
  #noted: ReadonlyMap<number, string>;

  /** `groups` is for a caller that has watched the root since its start. Later, the number could be anyone's. */
  constructor(
    readonly trace: RunTrace,
    groups: number[] = [],
  ) {
    this.groups = new Set(groups);
    this.#noted = new Map([[trace.root.pid, trace.root.started]]);
  }

  /** Whatever was noted before or carries the tag, with their descendants and groups. Never this process. */
  note(table: ProcessRow[], { byTag = true } = {}): ProcessRow[] {
    const ownGroup = table.find((row) => row.pid === process.pid)?.group;
    const others = table.filter((row) => row.pid !== process.pid);
    const members = new Set(
      others.filter((row) => this.#noted.get(row.pid) === row.started || (byTag && row.tag() === this.trace.tag)),
    );
    // A group outlives its leader, but a stranger with the leader's pid means that the number was given out again.
    const inherited = new Set(this.groups);
    for (const row of table) if (!members.has(row)) inherited.delete(row.pid);
    for (const row of others) if (inherited.has(row.group)) members.add(row);

    // Iterating a Set also visits what is added on the way.
    const groups = new Set<number>();
    for (const { pid, group } of members) {
      if (group > 1 && group !== ownGroup) groups.add(group);
      for (const row of others) if (row.parent === pid || groups.has(row.group)) members.add(row);
    }

    this.groups = groups;
    this.#noted = new Map([...members].map((row) => [row.pid, row.started]));
    return [...members];
  }
}
