import { visibleLine } from "../../visible-text.ts";

export interface ListedDevice {
  serial: string;
  /** adb's word for it, with `device` as `ready`. */
  state: string;
  model: string;
}

// A serial can hold spaces (`adb-X (2)._adb-tls-connect._tcp`) and so can a state, so the state is the anchor.
const LINE =
  /^(.+?)\s+(device|offline|unauthorized|authorizing|connecting|no permissions|bootloader|recovery|rescue|sideload|host|detached|unknown)(?=\s|;|$)(.*)$/;

/** Reads the listing of `adb devices`, with or without `-l`. */
export function parseDeviceList(listing: string): ListedDevice[] {
  return listing.split(/\r?\n/).flatMap((line) => {
    const [, serial, state, details = ""] = LINE.exec(line) ?? [];
    if (!serial || !state) return [];
    const model = /\bmodel:(\S+)/.exec(details)?.[1]?.replaceAll("_", " ") ?? "";
    return { serial, state: state === "device" ? "ready" : state.replace(" ", "-"), model };
  });
}

/** Why a phone in this state cannot be used, and what a person can do about it. */
export function notReadyMessage(id: string, state: string): string {
  const phone = visibleLine(id);
  switch (state) {
    case "unauthorized":
    case "authorizing":
      return `${phone} is unauthorised: it does not trust this computer yet. Unlock it and accept "Allow USB debugging?".`;
    case "offline":
    case "connecting":
    case "no-device":
      return `${phone} is offline. Plug it in again, or turn its wireless debugging off and on, then retry.`;
    case "no-permissions":
      return `This user may not open the USB device of ${phone}. Run \`phone-harness doctor android\` for the fix.`;
    default:
      return `${phone} is in ${state} mode. Restart it into Android, then retry.`;
  }
}
