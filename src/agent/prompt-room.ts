/** The most of the context that the prompt and the task may take. */
const FIXED_SHARE = 0.7;
/** Nor may they leave less than this, for the tool, the opening and one step. */
const LEAST_FREE_TOKENS = 250;

/** Whether a prompt and task of `fixed` tokens leave room to work within `limit`, of which `capacity` is sure. */
export function leavesRoom(fixed: number, limit: number, capacity: number): boolean {
  return fixed <= limit * FIXED_SHARE && capacity - fixed >= LEAST_FREE_TOKENS;
}
