import { once } from "node:events";
import { say } from "../dialogue.ts";
import { startVirtualPhone } from "../virtual/serve.ts";
import { interruption, type JsonOption, print } from "./action.ts";

export async function virtual(options: JsonOption & { port?: number; profile: "instant" | "phone" }): Promise<void> {
  const interrupted = once(interruption(), "abort");
  const phone = await startVirtualPhone({ port: options.port, profile: options.profile });
  print(options, { address: phone.address }, () => phone.address);
  say(`The virtual phone is ready: adb connect ${phone.address}. Ctrl-C stops it.`);
  await interrupted;
  await phone.close();
}
