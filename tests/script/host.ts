// A stand-in for a Gateway: runs the script in its arguments, then has nothing left to do but keep a spare.
import { ScriptRunner } from "../../src/script/runner.ts";

const [code, mode, prelude = "__all__ = []"] = process.argv.slice(2);
const runner = new ScriptRunner({ prelude, client: "test", workspace: "", spare: true });
await runner.run({
  code,
  confined: mode === "confined",
  signal: new AbortController().signal,
  call: async () => null,
  onOutput: (stream, text) => process[stream].write(text),
  onStart: (trace) => console.log(JSON.stringify(trace)),
});
runner.warm(false);
process.stdin.resume();
