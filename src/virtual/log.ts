/** Where an input really landed. */
export interface Landing {
  /** The id of the screen that was showing. */
  screen: string;
  /** False while that screen was about to be replaced, or was moving. */
  atRest: boolean;
}

export type InputRecord = Landing &
  (
    | { kind: "tap" | "long-press"; x: number; y: number /** The element's label, or its id. */; hit: string | null }
    | { kind: "swipe"; x: number; y: number; toX: number; toY: number }
    | { kind: "key"; key: string }
    | { kind: "text" | "fill"; text: string /** Null when no field had the focus. */; field: string | null }
  );

/** Everything that the phone was asked, oldest first. */
export class Log {
  /** Each adb service that was opened: one round trip. */
  readonly services: string[] = [];
  /** Each command that the shell ran, as its words. */
  readonly commands: string[][] = [];
  /** Each verb that the resident reader was sent. */
  readonly verbs: string[] = [];
  readonly inputs: InputRecord[] = [];

  clear(): void {
    for (const entries of [this.services, this.commands, this.verbs, this.inputs]) entries.length = 0;
  }
}
