/** The Python exception that a failed helper call raises in the script. */
export type PythonErrorType =
  "RuntimeError" | "Unsupported" | "ValueError" | "TypeError" | "IndexError" | "PermissionError" | "TimeoutError";

/** An expected failure. Its message names the cause and the next step, and is shown as it is, with no stack. */
export class HarnessError extends Error {
  constructor(
    message: string,
    readonly pythonType: PythonErrorType = "RuntimeError",
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}
