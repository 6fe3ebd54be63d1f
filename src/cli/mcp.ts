import { serveMcp } from "../mcp/server.ts";
import { interruption } from "./action.ts";

export const mcp = (): Promise<void> => serveMcp(interruption());
