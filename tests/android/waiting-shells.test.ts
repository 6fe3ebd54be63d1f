import { ReadableStream, WritableStream } from "@yume-chan/stream-extra";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { WaitingShells } from "../../src/phone/android/resident/waiting-shells.ts";
import { shell } from "../../src/phone/android/shell.ts";
import { drive, operate } from "./driver.ts";

const WAITING = "shell,v2,raw:sh";
const shellsOpened = (virtual) => virtual.log.services.filter((service) => service.startsWith("shell"));

/** A link whose sockets the test answers for. */
function scriptedLink() {
  const sockets = [];
  const open = async (service, _cut, beforeSend) => {
    beforeSend();
    const socket = { service, written: [], isClosed: false, close: () => Object.assign(socket, { isClosed: true }) };
    socket.readable = new ReadableStream({ start: (phone) => void Object.assign(socket, { phone }) });
    socket.writable = new WritableStream({ write: (bytes) => void socket.written.push(bytes) });
    sockets.push(socket);
    return socket;
  };
  return { sockets, link: { id: "scripted", open } };
}

async function started() {
  const { sockets, link } = scriptedLink();
  const shells = new WaitingShells(link);
  shells.start();
  await new Promise(setImmediate);
  return { sockets, shells };
}

function exit(socket, status) {
  socket.phone.enqueue(Uint8Array.of(3, 1, 0, 0, 0, status));
  socket.phone.close();
}

test("with the reader, a later run's commands go to shells that had started already", async () => {
  const { virtual, device, phone, open, labels } = await drive({ reader: true });
  await open("Notes");
  await labels();
  await phone.release();
  virtual.log.clear();
  const next = operate(device.open());
  await next.open("Settings");
  expect(await next.labels()).toContain("Battery");
  expect(new Set(shellsOpened(virtual))).toEqual(new Set([WAITING]));
  expect(virtual.log.commands.filter(([, verb]) => verb === "start")).toHaveLength(1);
});

test("stock commands leave no shell waiting on the phone", async () => {
  const { virtual, open } = await drive();
  await open("Settings");
  expect(shellsOpened(virtual)).not.toContain(WAITING);
});

test("a connection that breaks after the input leaves its outcome unknown, and nothing is repeated", async () => {
  const { virtual, tap, labels, type } = await drive({ reader: true });
  virtual.show("form");
  await tap("City");
  await labels();
  virtual.log.clear();
  virtual.faults.dropAfterInput = 1;
  await expect(type("Oslo")).rejects.toThrow(/unknown whether the input arrived/);
  expect(await labels()).toContain("Oslo");
  expect(virtual.log.services.join()).not.toContain("Oslo");
  expect(virtual.log.inputs).toHaveLength(1);
});

test("a shell that has ended is given no command", async () => {
  const { sockets, shells } = await started();
  for (const socket of sockets) exit(socket, 137);
  await expect.poll(() => sockets.every((socket) => socket.isClosed)).toBe(true);
  const result = shell(shells, "true");
  expect(sockets.map(({ service }) => service)).toEqual([WAITING, WAITING, "shell,v2,raw:true"]);
  exit(sockets[2], 0);
  expect(await result).toMatchObject({ exitCode: 0 });
});

test("a command that is held back at the last moment is not written", async () => {
  const { sockets, shells } = await started();
  const refuse = () => AbortSignal.abort(new Error("killed")).throwIfAborted();
  await expect(shells.open("shell,v2,raw:true", new AbortController().signal, refuse)).rejects.toThrow("killed");
  await new Promise(setImmediate);
  expect(sockets.map(({ written }) => written)).toEqual([[], []]);
});

test("stopping closes the shells that wait or are opening, and lets one that has a command finish", async () => {
  const { sockets, shells } = await started();
  const result = shell(shells, "true");
  shells.stop();
  await expect.poll(() => sockets.map(({ isClosed }) => isClosed)).toEqual([false, true, true]);
  exit(sockets[0], 5);
  expect(await result).toMatchObject({ exitCode: 5 });
});

test.skipIf(process.platform === "win32")("a real shell runs a command that it is fed as one that it is passed", () => {
  const word = fc.array(fc.constantFrom("a", "é", "😀", " ", "\n", "\\", '"', "$x", ";", "#"));
  return fc.assert(
    fc.asyncProperty(word, async (parts) => {
      const { sockets, shells } = await started();
      await shells.open(`shell,v2,raw:printf %s '${parts.join("")}'`, new AbortController().signal, () => {});
      await new Promise(setImmediate);
      const [frames] = sockets[0].written;
      const end = 5 + frames.readUInt32LE(1);
      expect([frames[0], ...frames.subarray(end)]).toEqual([0, 4, 0, 0, 0, 0]);
      const { stdout } = await execa("sh", { input: frames.subarray(5, end), stripFinalNewline: false });
      expect(stdout).toBe(parts.join(""));
    }),
    { numRuns: 30 },
  );
});
