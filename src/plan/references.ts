/** `{{id}}`. `{{!id}}` is the text `{{id}}` itself, and `{{id.part}}` is matched only so that it can be refused. */
const REFERENCE = /\{\{(!?)( *([\w-]+)([.[][\w.[\]-]*)? *)\}\}/g;

export type Results = ReadonlyMap<string, string>;

export interface Reference {
  id: string;
  /** Such as `.price`. */
  part?: string;
}

export function referencesIn(value: unknown): Reference[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(referencesIn);
  if (typeof value !== "string") return [];
  return [...value.matchAll(REFERENCE)].flatMap(([, literal, , id = "", part]) => (literal ? [] : [{ id, part }]));
}

/** One pass, so that a result is never searched for references. */
export function replaceReferences(text: string, valueOf: (id: string) => string | undefined): string {
  return text.replace(REFERENCE, (whole, literal: string, inside: string, id: string, part?: string) => {
    if (literal) return `{{${inside}}}`;
    return (part === undefined ? valueOf(id) : undefined) ?? whole;
  });
}

/** A copy of JSON data with each string changed. */
export function mapStrings(
  value: unknown,
  change: (text: string, path: string[]) => unknown,
  path: string[] = [],
): unknown {
  if (typeof value === "string") return change(value, path);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...path, `${index}`]));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]),
  );
}
