// PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. Both are stored as a noncharacter and four hex digits.
const ESCAPE = "\ufdd0";
const UNSTORABLE = /[\0\ufdd0\p{Surrogate}]/gu;
const ESCAPED = /\ufdd0([0-9a-f]{4})/g;

/** A value as either database can hold it. Every number in the schema is whole. */
export function toStored(value: unknown): unknown {
  if (typeof value === "number") {
    return Math.max(Number.MIN_SAFE_INTEGER, Math.min(Math.ceil(value), Number.MAX_SAFE_INTEGER));
  }
  if (typeof value !== "string") return value ?? null;
  return value.replace(UNSTORABLE, (unit) => ESCAPE + unit.charCodeAt(0).toString(16).padStart(4, "0"));
}

/** Undoes `toStored`, in place. */
export function restoreRows(rows: Record<string, unknown>[]): object[] {
  for (const row of rows) {
    for (const column in row) {
      const value = row[column];
      if (typeof value !== "string" || !value.includes(ESCAPE)) continue;
      row[column] = value.replace(ESCAPED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
    }
  }
  return rows;
}
