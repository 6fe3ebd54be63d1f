import { Monitor } from "../control/monitor.ts";

/** Looks at the running cores once, without counting as a panel. */
export async function withMonitor<Result>(use: (monitor: Monitor) => Result | Promise<Result>): Promise<Result> {
  const monitor = new Monitor();
  try {
    return await use(await monitor.look());
  } finally {
    await monitor.close();
  }
}
