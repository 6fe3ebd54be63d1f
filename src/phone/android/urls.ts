import { escapeArg } from "@yume-chan/adb";
import { startActivity } from "./apps.ts";
import type { Call } from "./call.ts";
import { foregroundApp } from "./foreground.ts";
import { askPackageManager, parseComponents } from "./packages.ts";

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

function viewIntent(url: string): string {
  return `-a android.intent.action.VIEW -c android.intent.category.BROWSABLE -d ${escapeArg(url)}`;
}
