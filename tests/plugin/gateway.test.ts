import { afterAll, beforeAll, describe, vi } from "vitest";
import { adb, describeWith } from "../support/components.ts";
import { openclaw } from "../support/gateway.ts";
import { approvals } from "./approvals.ts";
import { callers } from "./callers.ts";
import { installed } from "./installed.ts";
import { lifetime } from "./lifetime.ts";
import { panel } from "./panel.ts";
import { startWorld, stopWorld } from "./world.ts";

vi.setConfig({ testTimeout: 240_000 });

// A Gateway is slow to install and to start, so these suites share one. Each test has its own conversation.
describeWith(adb.present ? openclaw : adb, "in a real Gateway", () => {
  beforeAll(startWorld, 600_000);
  afterAll(stopWorld, 120_000);

  describe("the installed plugin", installed);
  describe("approvals", approvals);
  describe("callers", callers);
  describe("the panel", panel);
  describe("over the Gateway's lifetime", lifetime);
});
