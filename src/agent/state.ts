import type { AgentRecord } from "../store/types.js";
import { END_STATUSES } from "./events.js";

/** An agent that nobody holds is not doing what it last said, unless that was how it ended. */
export function stateOf({ holder, state }: AgentRecord): string {
  return holder || END_STATUSES.some((status) => status === state) ? state : "not running";
}
