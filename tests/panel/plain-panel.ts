// The panel over plain states. Each line that arrives on the socket is a state; each command goes back as a line.
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { runPanel } from "../../tui/panel.tsx";

const socket = connect(process.argv[2]!);
const states = createInterface({ input: socket });
let state;
states.on("line", (line) => {
  state = JSON.parse(line);
  if (state.crash) throw new Error(state.crash);
});
await once(states, "line");

await runPanel(
  {
    state: () => state,
    subscribe(listener) {
      states.on("line", listener);
      return () => states.off("line", listener);
    },
    async send(command) {
      socket.write(`${JSON.stringify(command)}\n`);
      if (state.refusal) throw new Error(state.refusal);
      if (command.type === "answer")
        state = { ...state, approvals: state.approvals.filter(({ id }) => id !== command.id) };
      return `Sent ${command.type}.`;
    },
  },
  { readOnly: process.argv.includes("--read-only") },
);
socket.destroy();
