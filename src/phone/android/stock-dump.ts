import { HarnessError } from "../../errors.ts";
import { extractHierarchy } from "./hierarchy.ts";
import { converse, exchange, type Link } from "./link.ts";
import { STOP_READER } from "./resident/apk.ts";
import { excerpt, shell } from "./shell.ts";

export class NeverIdle extends HarnessError {
  constructor() {
    super(
      "The screen would not settle, so its elements cannot be read: something on it keeps changing, such as a video " +
        "or a timer. Pause it, or use screenshot() or ocr_pixels(). The resident reader can read such screens.",
    );
  }
}

const ATTEMPTS = 3;
const DUMP_SECONDS = 45;

/**
 * The XML of `uiautomator dump`, which first waits for a second in which nothing changes. It goes to the stream and
 * never to a file, where an older dump would outlive a failed one. Only the `exec:` service has the terminal that this
 * needs. The command exits with 0 when it fails, so its output is all there is to judge by.
 */
export async function stockDump(link: Link, signal: AbortSignal): Promise<string> {
  const limits = { signal, seconds: DUMP_SECONDS };
  for (let attempt = 1; ; attempt++) {
    const output = String(await converse(link, "exec:uiautomator dump /dev/tty", limits, exchange));
    const xml = extractHierarchy(output);
    if (xml?.includes("<node")) return xml;
    if (output.includes("idle state")) throw new NeverIdle();

    // Android admits one automation client at a time, and a reader left behind by a killed process is one.
    const displaced = /^\s*$|Killed|already registered/.test(output);
    if (attempt === ATTEMPTS) {
      const advice = displaced ? "Stop the other automation tool on the phone" : "Retry, or use screenshot()";
      throw new HarnessError(
        `The phone gave no elements for this screen (${excerpt(output.replace(/<\?xml.*/s, "cut short"))}). ${advice}.`,
      );
    }
    if (displaced) await shell(link, STOP_READER, { signal });
  }
}
