export type { AgentEvent } from "./agent/events.js";
