import { escapeArg } from "@yume-chan/adb";
import { HarnessError } from "../../errors.ts";
import { startActivity } from "./apps.ts";
import type { Call } from "./call.ts";
import { foregroundApp } from "./foreground.ts";
import { askPackageManager, parseComponents } from "./packages.ts";

const LONGEST_URL = 4096;

export async function openUrl(call: Call, url: string): Promise<string | null> {
  await startActivity(call, viewIntent(url));
  await call.screen.catchUp(call.signal);
  return foregroundApp(call);
}

/** Null when no app, or more than one, would take it. */
export async function resolveUrl(call: Call, url: string): Promise<string | null> {
  const [handler] = parseComponents(
    await askPackageManager(call, "cmd package resolve-activity --brief", viewIntent(url)),
  );
  return handler && !/ResolverActivity|ChooserActivity/.test(handler.component) ? handler.id : null;
}

/** Other schemes can ring a number or reach an app's insides. */
function viewIntent(url: string): string {
  if (url.length > LONGEST_URL || !/^https:\/\/[^\s\p{C}]+$/u.test(url)) {
    throw new HarnessError(
      `Give an https:// address with no spaces, of at most ${LONGEST_URL} characters.`,
      "ValueError",
    );
  }
  return `-a android.intent.action.VIEW -c android.intent.category.BROWSABLE -d ${escapeArg(url)}`;
}
