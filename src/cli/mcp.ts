import { setFlagsFromString } from "node:v8";
import { serveMcp } from "../mcp/server.ts";
import { interruption } from "./action.ts";

export function mcp(): Promise<void> {
  // A script's way through the core runs too seldom for V8 to compile it unasked.
  setFlagsFromString("--always-sparkplug");
  return serveMcp(interruption());
}
