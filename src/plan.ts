export { SpendLimitError } from "./agent/gate.js";
