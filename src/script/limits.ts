/** Standard output kept for the result: its start and its end. The script runs on past it. */
export const OUTPUT_LIMIT_BYTES = 1024 * 1024;

/** The end of standard error that is kept for the result. */
export const STDERR_LIMIT_BYTES = 16 * 1024;

/** One helper call with its arguments, as JSON. */
export const CALL_LIMIT_BYTES = 1024 * 1024;

/** What each of a script's processes may allocate, on Linux. */
export const MEMORY_LIMIT_BYTES = 2 * 1024 * 1024 * 1024;
