import { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { serveCalls } from "../../src/script/calls.ts";
import { CALL_LIMIT_BYTES } from "../../src/script/limits.ts";
import { run } from "./support.ts";

const line = (id, args = {}) => `${JSON.stringify({ id, name: "echo", args })}\n`;
const echo = async (_name, args) => args;
const never = () => false;

function pipeOf(chunks, { takesReplies = true } = {}) {
  const replies = [];
  const source = chunks[Symbol.iterator]();
  const pipe = new Duplex({
    read() {
      this.push(source.next().value ?? null);
    },
    write(reply, _encoding, done) {
      replies.push(JSON.parse(reply));
      if (takesReplies) done();
    },
  });
  return { pipe, replies };
}

it("answers every call in order, however the bytes are cut and whatever lies between", async () => {
  const junk = fc.oneof(fc.uint8Array(), fc.json()).map((bytes) => ({ junk: Buffer.from(bytes) }));
  const items = fc.array(fc.oneof(junk, fc.record({ args: fc.jsonValue({ stringUnit: "binary" }) })));
  await fc.assert(
    fc.asyncProperty(items, fc.integer({ min: 1, max: 200 }), async (sent, size) => {
      const bytes = Buffer.concat(sent.map(({ junk, args }, id) => junk ?? Buffer.from(`\n${line(id, args)}`)));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
        bytes.subarray(i * size, (i + 1) * size),
      );
      const { pipe, replies } = pipeOf(chunks);
      await serveCalls(pipe, echo, never);
      const expected = sent.flatMap(({ junk, args }, id) => (junk ? [] : { id, result: args }));
      expect(JSON.stringify(replies)).toBe(JSON.stringify(expected));
    }),
  );
});

it("carries any JSON value through Python and back", async () => {
  const values = fc.sample(fc.jsonValue({ stringUnit: "binary" }), 200).concat("\uD800", "a\u2028\r\nb");
  let returned;
  const call = async (_name, { value }) => {
    returned = value;
    return values;
  };
  expect((await run("echo(echo(0))", { call })).stderr).toBe("");
  expect(JSON.stringify(returned)).toBe(JSON.stringify(values));
});

it("drops a call past the limit and serves the next", async () => {
  const { pipe, replies } = pipeOf([line(1, "x".repeat(CALL_LIMIT_BYTES)), line(2)]);
  await serveCalls(pipe, echo, never);
  expect(replies).toEqual([{ id: 2, result: {} }]);
});

it("serves one call at a time, and none once the run is over", async () => {
  const events = [];
  const serve = async (_name, id) => {
    events.push(`start ${id}`);
    await nextTurn();
    events.push(`end ${id}`);
  };
  await serveCalls(pipeOf([line(1, 1) + line(2, 2) + line(3, 3)]).pipe, serve, () => events.includes("start 2"));
  expect(events).toEqual(["start 1", "end 1", "start 2", "end 2"]);
});

it("stops reading from a script that does not take its replies", async () => {
  let sent = 0;
  function* endless() {
    while (true) yield line(++sent, "x".repeat(10_000));
  }
  const serve = vi.fn(echo);
  void serveCalls(pipeOf(endless(), { takesReplies: false }).pipe, serve, never);
  for (let turn = 0; turn < 100; turn++) await nextTurn();
  expect(serve).toHaveBeenCalledOnce();
  expect(sent).toBeLessThan(20);
});

it("lets the event loop turn during a flood of lines", async () => {
  let isDone = false;
  const serving = serveCalls(pipeOf(["{\n".repeat(1000)]).pipe, echo, never).then(() => {
    isDone = true;
  });
  for (let turn = 0; turn < 100; turn++) await nextTurn();
  expect(isDone).toBe(false);
  await serving;
});
