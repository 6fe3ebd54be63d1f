import type { Scene } from "./scene.ts";

export type Status = "pass" | "warn" | "fail" | "skip";

/** Something that the doctor can do about a finding. */
export interface Remedy {
  /** Shown before the question: the exact commands, or what will happen. */
  plan: string[];
  question: string;
  /** It takes a person's hands or judgement, so `--yes` never starts it. */
  attended?: boolean;
  apply(options: { unattended: boolean }): Promise<void>;
}

export interface Finding {
  /** `fail` only for what stops a script from running. */
  status: Status;
  detail: string;
  /** The next step, for someone who takes it by hand. */
  fix?: string;
  remedy?: Remedy;
  /** The phone that it is about, where a check has a finding for each. */
  phone?: string;
  /** All that a bug report gets beside the status. Made of fixed words, versions and figures: never of `detail`. */
  shareable?: string;
  /** A skip that is not worth a line, because the check has no bearing here. */
  irrelevant?: boolean;
}

export interface Check {
  id: string;
  /** It is skipped when one of these fails. */
  needs?: string[];
  /** Its deadline, where the default is too short. */
  seconds?: number;
  /** Whether no script runs without it. If so, an error in the check is a `fail`, and otherwise a `warn`. */
  vital?: boolean;
  run(scene: Scene): Promise<Finding | Finding[]>;
}

export interface Result extends Finding {
  /** The check's id, and after a colon the phone's. */
  id: string;
  check: string;
  /** The failed check that kept this one from running. */
  blockedBy?: string;
}

export const pass = (detail: string, shareable?: string): Finding => ({ status: "pass", detail, shareable });
export const skip = (detail: string): Finding => ({ status: "skip", detail });
export const irrelevant = (detail: string): Finding => ({ status: "skip", detail, irrelevant: true });
export const isProblem = ({ status }: Finding): boolean => status === "warn" || status === "fail";
