import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { messageOf } from "../base/errors.js";
import { folded } from "../base/spelling.js";
import type { Path } from "./places.js";

const MOST_ALIASES = 100;
const REMEDIES: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'Put a value that holds ": " in quotes, and check the indentation.',
  MULTIPLE_DOCS: "Give each agent a file of its own.",
  MULTILINE_IMPLICIT_KEY: "Put a space after each key's colon, and indent text that runs over several lines.",
  BAD_SCALAR_START: "Put the value in quotes, and leave out any Markdown fence.",
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Use single quotes around text with a backslash.",
};

export interface YamlFile {
  /** Numbers and booleans are left as the text that was written, so `1.10` and `007` lose nothing. */
  data: unknown;
  /** When there are any, `data` is absent. */
  faults: { line: number; text: string }[];
  /** The line of the deepest part of `path` that is in the file. */
  lineOf: (path: Path) => number | undefined;
}

export function readYaml(text: string): YamlFile {
  const lineCounter = new LineCounter();
  // The library's own check for repeated keys takes quadratic time.
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const source = text.replace(/\r\n?/g, "\n");
  const document = parseDocument(source, options);
  const faults: YamlFile["faults"] = [];
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const fault = (offset: number, text: string): void => {
    const line = lineAt(offset);
    if (faults.at(-1)?.line !== line) faults.push({ line, text });
  };

  for (const { pos, code, message } of [...document.errors, ...document.warnings]) {
    const cause = code === "MULTIPLE_DOCS" ? "A second document starts here" : message;
    const lineStart = source.slice(lineCounter.lineStarts[lineAt(pos[0]) - 1]).slice(0, 80);
    const remedy = /^ *(\w+:|-)?\u00a0/.test(lineStart) ? "Retype its no-break spaces as plain ones." : REMEDIES[code];
    fault(pos[0], `Not valid YAML. ${cause}. ${remedy ?? "Check the quotes and the indentation."}`);
  }
  let data: unknown;
  try {
    if (!faults.length) inspect(document, fault);
    if (!faults.length) data = document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch (error) {
    fault(0, `Not usable YAML. ${messageOf(error)}. Write the values out, with less nesting.`);
  }
  const lineOf = (path: Path): number | undefined => {
    const offset = offsetOf(document.contents, path);
    return offset === undefined ? undefined : lineAt(offset);
  };
  return { data, faults, lineOf };
}

/** Keeps scalars as written, and finds repeated keys, lost text and aliases that cannot be followed. */
function inspect(document: Document, fault: (offset: number, text: string) => void): void {
  const anchors = new Map<string, unknown>();
  let aliases = 0;
  visit(document, {
    Node(_, node, ancestors) {
      const offset = node.range?.[0] ?? 0;
      if (isAlias(node)) {
        const target = anchors.get(node.source);
        if (!target) fault(offset, `*${node.source} names no anchor. Put a value that starts with * in quotes.`);
        else if (ancestors.some((outer) => outer === target)) fault(offset, `*${node.source} holds itself. Remove it.`);
        else if (aliases++ === MOST_ALIASES) fault(offset, `Over ${MOST_ALIASES} aliases. Write the values out.`);
        return;
      }
      // YAML would drop the `!` of `! grep TODO`, and so turn the command round.
      if (node.tag === "!") fault(offset, "YAML takes a leading ! for a tag. Put the value in quotes.");
      if (node.anchor) anchors.set(node.anchor, node);
      if (isScalar(node) && ["number", "boolean"].includes(typeof node.value)) node.value = node.source;
      if (!isMap(node)) return;
      const seen = new Set<string | undefined>();
      for (const key of node.items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.source)) fault(key.range?.[0] ?? offset, `${key.source} is given twice. Keep one.`);
        seen.add(key.source);
      }
    },
  });
}

function offsetOf(node: unknown, [step, ...rest]: Path): number | undefined {
  if (step === undefined) return undefined;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return isNode(item) ? (offsetOf(item, rest) ?? item.range?.[0]) : undefined;
  }
  if (!isMap(node)) return undefined;
  const named = (spell: (name: string) => string): (typeof node.items)[number] | undefined =>
    node.items.find(({ key }) => isScalar(key) && spell(key.source ?? "") === spell(String(step)));
  const pair = named(String) ?? named(folded);
  return pair && isNode(pair.key) ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}
