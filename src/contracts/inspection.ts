/** A remark about one line of a script, counted from 1. Line 0 is the script as a whole, or agent_helpers.py. */
export interface Finding {
  line: number;
  text: string;
}

/** What the gate makes of a script without running it. */
export interface Inspection {
  /** Mistakes that are certain to fail, each with a suggestion. A script with any is not offered for approval. */
  problems: Finding[];
  /** Why the script is not phone-only. Empty exactly when it is. */
  reasons: Finding[];
  /** The script as a chat prompt shows it. */
  shown: string;
  /** Present when the script uses a name from agent_helpers.py: that file, shown in the same way. */
  shownAgentHelpers?: string;
}

export const describeFinding = ({ line, text }: Finding): string => (line > 0 ? `line ${line}: ${text}` : text);
