import { readdirSync } from "node:fs";
import { Socket } from "node:net";
import { queryObjects } from "node:v8";

// A second plugin, which weighs the Gateway from inside.
export default {
  id: "probe",
  name: "Probe",
  register(api) {
    if (api.registrationMode !== "full") return;
    // The Gateway survives some of these, so they would go unseen.
    const uncaught = [];
    process.on("unhandledRejection", (error) => uncaught.push(String(error?.stack ?? error)));
    process.on("uncaughtExceptionMonitor", (error) => uncaught.push(String(error?.stack ?? error)));

    api.registerGatewayMethod("probe.read", ({ respond }) => {
      // Every run makes some of each. Counting them collects the garbage too.
      const objects = queryObjects(AbortController) + queryObjects(Socket);
      const { heapUsed, external } = process.memoryUsage();
      const handles = readdirSync("/proc/self/fd").length;
      respond(true, { bytes: heapUsed + external, objects, handles, uncaught: uncaught.splice(0) });
    });
  },
};
