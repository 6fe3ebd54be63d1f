import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";

// zod/mini loads in a fraction of the time, but ships without messages.
z.config(en());

/** The first thing wrong with a value, in one line. */
export function describeIssue({ issues: [issue] }: z.core.$ZodError): string {
  return issue?.path.length ? `${issue.path.join(".")}: ${issue.message}` : String(issue?.message);
}
