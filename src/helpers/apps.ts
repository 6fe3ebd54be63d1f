import { HarnessError } from "../errors.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { DEFAULT_SETTLE } from "./table.ts";
import { waitStable } from "./waiting.ts";

const MAX_URL = 4096;

export async function openApp(phone: GuardedPhone, name: string): Promise<string> {
  const app = await launch(phone, { name, fresh: false });
  await waitStable(phone, DEFAULT_SETTLE).catch((error) => {
    // The app is open. If its screen cannot be read, the read that needs it will say so.
    if (!(error instanceof HarnessError) || error.pythonType === "PermissionError") throw error;
  });
  return app;
}

export function launch(phone: GuardedPhone, { name, fresh }: { name: string; fresh: boolean }): Promise<string> {
  if (name.trim() === "") throw new HarnessError("The app's name is empty. See list_apps().", "ValueError");
  return phone.send("apps.launch", { name, fresh });
}

export function openUrl(phone: GuardedPhone, { url }: { url: string }): Promise<string | null> {
  if (url.length > MAX_URL || !/^https:\/\/[^\s\p{C}]+$/iu.test(url) || !URL.canParse(url)) {
    throw new HarnessError(`Give an https address with no spaces, of at most ${MAX_URL} characters.`, "ValueError");
  }
  return phone.send("url.open", { url });
}
