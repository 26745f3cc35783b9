import type * as z from "zod/mini";
import { sameName } from "../base/spelling.js";
import { isObject } from "../base/text.js";
import { dotted, type Path, type Report } from "./places.js";

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** `mapping` with each known key in its proper spelling, so that `Sandbox: true` is never taken for a custom variable. */
export function withProperKeys(
  mapping: Record<string, unknown>,
  known: readonly string[],
  path: Path,
  report: Report,
): Record<string, unknown> {
  const entries = new Map<string, unknown>();
  for (const [written, value] of Object.entries(mapping)) {
    const key = sameName(written, known) ?? written;
    if (entries.has(key))
      report([...path, written], `${dotted([...path, key])} is given twice, in two spellings. Keep one.`);
    entries.set(key, value);
  }
  return Object.fromEntries(entries);
}

/** Reads text as the type that `schema` wants, in any letter case. What does not fit is left for the schema to refuse. */
export function tidy(schema: z.core.$ZodType, value: unknown, path: Path, report: Report): unknown {
  if (value === null || value === undefined) return undefined;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const word = typeof value === "string" ? value.trim().toLowerCase() : undefined;
  const each = (mapping: object, schemaOf: (key: string) => z.core.$ZodType | undefined): unknown =>
    Object.fromEntries(
      Object.entries(mapping).map(([key, item]: [string, unknown]) => {
        const inner = schemaOf(key);
        return [key, inner ? tidy(inner, item, [...path, key], report) : item];
      }),
    );

  switch (def.type) {
    case "optional":
    case "default":
      return tidy(def.innerType, value, path, report);
    case "union":
      return def.options.reduce<unknown>((tidied, option) => tidy(option, tidied, path, report), value);
    case "number":
      return word && NUMBER.test(word) ? Number(word) : value;
    case "boolean":
      return word && /^(true|yes|on|false|no|off)$/.test(word) ? /^(true|yes|on)$/.test(word) : value;
    case "enum":
      return word ?? value;
    case "string":
      // Free text, such as a variable's value, and texts of several lines keep their spaces.
      return def.checks?.length && typeof value === "string" && !value.trim().includes("\n") ? value.trim() : value;
    case "array": {
      const items = typeof value === "string" ? [value] : value;
      return Array.isArray(items) ? items.map((item, i) => tidy(def.element, item, [...path, i], report)) : value;
    }
    case "record":
      return isObject(value) ? each(value, () => def.valueType) : value;
    case "object": {
      if (!isObject(value)) return value;
      const mapping = withProperKeys(value, Object.keys(def.shape), path, report);
      return each(mapping, (key) => (Object.hasOwn(def.shape, key) ? def.shape[key] : undefined));
    }
    default:
      return value;
  }
}
