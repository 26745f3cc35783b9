/** What bash says of itself. Text is one character to a byte, as it need not be UTF-8. */
export interface Snapshot {
  cwd: string;
  exports: string;
  functions: string;
}

export type BashEvent =
  | { type: "began"; id: number }
  | { type: "ended"; id: number; status: number; snapshot: Snapshot }
  | { type: "died"; status: number };

const FIELD_COUNTS = new Map([
  ["began", 2],
  ["ended", 6],
  ["died", 2],
]);
/** Far more than any real set of exports or functions. The rest of a longer field is dropped. */
const LONGEST_FIELD = 4 * 1024 * 1024;

/** Reads events: the nonce, a type and its fields, each ended by NUL. A nonce abandons an event that was cut short. */
export function eventParser(nonce: string, onEvent: (event: BashEvent) => void): (chunk: Buffer) => void {
  let partial = "";
  let fields: string[] | undefined;

  const accept = (field: string): void => {
    if (field === nonce) return void (fields = []);
    if (!fields || fields.push(field) < (FIELD_COUNTS.get(fields[0] ?? "") ?? 0)) return;
    const [type, first, status, cwd = "", exports = "", functions = ""] = fields;
    fields = undefined;
    if (type === "began") onEvent({ type, id: Number(first) });
    if (type === "died") onEvent({ type, status: Number(first) });
    if (type === "ended")
      onEvent({ type, id: Number(first), status: Number(status), snapshot: { cwd, exports, functions } });
  };

  return (chunk) => {
    for (const [index, piece] of chunk.toString("latin1").split("\0").entries()) {
      if (index > 0) {
        accept(partial);
        partial = "";
      }
      if (partial.length < LONGEST_FIELD) partial += piece;
    }
  };
}
