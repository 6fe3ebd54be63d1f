import type { Display } from "./display.ts";
import type { Link } from "./link.ts";
import type { Reader } from "./resident/reader.ts";
import type { Screen } from "./screen.ts";

/** What an op works with: the parts of one phone, and the signal of the run that asked. */
export interface Call {
  link: Link;
  display: Display;
  screen: Screen;
  reader: Reader;
  signal: AbortSignal;
}
