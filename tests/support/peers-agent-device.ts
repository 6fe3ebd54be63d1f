// Runs on Node 24, started by peers.ts.
import { startAgentDevice } from "agent-device";
import { getEachMessage, sendMessage } from "execa";

const host = await startAgentDevice({ stateDir: process.argv[2] });
const requests = getEachMessage();
await sendMessage("ready");
for await (const request of requests) {
  if (request === "stop") break;
  const [group, name] = request.method.split(".");
  const reply = await host.client[group][name](request.options).then(
    (result) => ({ result }),
    (error) => ({ error: `${error.message} ${JSON.stringify(error.details)}` }),
  );
  await sendMessage(reply);
}
await host.close();
process.exit();
