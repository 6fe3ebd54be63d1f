import { onTestFinished } from "vitest";
import { AndroidDevice } from "../../src/phone/android/device.ts";
import { directLink } from "../../src/phone/android/direct.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";

export const ROUTES = [
  { route: "stock commands", reader: false },
  { route: "the resident reader", reader: true },
];

/** A virtual phone with our driver on it. */
export async function drive({ reader = false, readerIdleMs = undefined, installed = undefined, ...options } = {}) {
  const virtual = await startVirtualPhone({ ...options, reader: installed });
  onTestFinished(() => virtual.close());
  return { virtual, ...attach(virtual, { reader, readerIdleMs }) };
}

/** One more driver on a phone, as another process would have. */
export function attach(virtual, { reader, readerIdleMs = undefined }) {
  const link = directLink("test-phone", virtual.port);
  const owner = { reader };
  const device = new AndroidDevice({
    link,
    readerIdleMs,
    readerWanted: () => owner.reader,
    describe: async () => "",
    adbState: async () => "no-device",
  });
  onTestFinished(() => device.close().finally(link.close));
  return { device, link, owner, ...operate(device.open()) };
}

export function operate(phone) {
  const send = (op, args = {}, signal = new AbortController().signal) => phone.send(op, args, signal);
  const find = async (label) => {
    const node = (await send("tree")).find(({ text, desc, hint }) => [text, desc, hint].includes(label));
    if (!node) throw new Error(`"${label}" is not on the screen`);
    return node;
  };
  return {
    phone,
    send,
    find,
    labels: async () => labelsOf(await send("tree")),
    tap: async (label) => send("input.tap", await find(label)),
    type: (s) => send("input.text", { s }),
    open: (name) => send("apps.launch", { name }),
  };
}

export const labelsOf = (nodes) => nodes.map(({ text, desc, hint }) => text || desc || hint).filter(Boolean);
