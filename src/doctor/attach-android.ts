import { ask, say, watch } from "../dialogue.ts";
import { HarnessError } from "../errors.ts";
import { isAddress } from "../phone/android/adb-address.ts";
import { AdbServer } from "../phone/android/adb-server.ts";
import { notReadyMessage } from "../phone/android/device-list.ts";
import { adbProgram } from "../settings/package-files.ts";
import { adbVersion } from "./adb-programs.ts";
import type { Remedy } from "./check.ts";
import { runCommand } from "./commands.ts";
import { DOWNLOADS } from "./packages.ts";

const FIRST_PAIRING_RELEASE = 30;
const DEVELOPER_OPTIONS =
  "1. In Settings > About phone, tap Build number seven times, unless Developer options is there already.";

const server = (): AdbServer => new AdbServer({ residentReader: () => false });

export const attachPhone: Remedy = {
  plan: ["A walk through USB debugging or Wi-Fi pairing, with the phone in your hand."],
  question: "Attach a phone now?",
  attended: true,
  async apply() {
    const overWifi = /^w/i.test(await ask("Over USB or Wi-Fi? [U/w] "));
    await (overWifi ? pairOverWifi() : plugIn());
  },
};

/** For a phone that adb lists, but that is not ready. */
export function awaitPhone(id: string): Remedy {
  const plan = ["Waiting while you put the phone right."];
  return { plan, question: "Watch the phone now?", attended: true, apply: () => untilReady(id) };
}

/** For a phone named by its address: adb forgets those whenever its server restarts. */
export function connectTo(address: string): Remedy {
  const apply = async (): Promise<void> => void (await server().connect(address));
  return { plan: [`adb connect ${address}`], question: "Connect to it?", apply };
}

async function plugIn(): Promise<void> {
  say(`${DEVELOPER_OPTIONS}
2. In Settings > System > Developer options, turn on USB debugging.
3. Plug the phone in, with a cable that carries data.`);
  await untilReady();
}

async function pairOverWifi(): Promise<void> {
  const { release } = await adbVersion(adbProgram());
  if (Number.parseInt(release, 10) < FIRST_PAIRING_RELEASE) {
    throw new HarnessError(
      `adb ${release} is too old to pair, which takes ${FIRST_PAIRING_RELEASE} or newer. Use USB, or unpack a newer ` +
        `one from ${DOWNLOADS.adb}, put it first on PATH and run \`adb kill-server\`.`,
    );
  }
  say(`${DEVELOPER_OPTIONS}
2. Join the same Wi-Fi as this computer. The phone needs Android 11 or newer.
3. In Developer options, open Wireless debugging, turn it on, and tap "Pair device with pairing code".`);
  // adb asks for the code itself, which keeps it out of the process list.
  await runCommand({ words: [adbProgram(), "pair", await askAddress("The IP address and port under the code: ")] });
  const address = await askAddress("The IP address and port on the Wireless debugging screen (the port differs): ");
  // adb may have found the phone by itself, and a second entry would count as a second phone.
  if (!(await server().list()).some(({ state }) => state === "ready")) await server().connect(address);
  await untilReady();
}

async function askAddress(question: string): Promise<string> {
  for (;;) {
    const address = await ask(question);
    if (!address) throw new HarnessError("No address was given.");
    if (isAddress(address)) return address;
    say("Write it as the phone shows it, such as 192.168.1.20:37105. An empty line gives up.");
  }
}

function untilReady(id?: string): Promise<void> {
  return watch(async () => {
    const phones = (await server().list()).filter((phone) => id === undefined || phone.id === id);
    // The check of USB permissions takes over from there.
    if (phones.some(({ state }) => state === "ready" || state === "no-permissions")) return undefined;
    return phones[0] ? notReadyMessage(phones[0].id, phones[0].state) : "adb does not see the phone yet.";
  });
}
