import { type DefaultTreeAdapterTypes, defaultTreeAdapter, parse } from "parse5";

export type Element = DefaultTreeAdapterTypes.Element;
export type Parent = DefaultTreeAdapterTypes.ParentNode;

const DEPTH_MAX = 1000;
const UNSEEN_TAGS = new Set(["head", "script", "style", "template", "svg", "datalist", "noframes", "annotation"]);

export function parseHtml(html: string): Parent {
  let depth = 0;
  const onItemPush = (): void => {
    if (++depth > DEPTH_MAX) throw new Error(`The page nests over ${DEPTH_MAX} elements deep. Read it with curl.`);
  };
  const onItemPop = (element: Element): void => {
    depth--;
    compact(element);
  };
  return parse(html, { scriptingEnabled: false, treeAdapter: { ...defaultTreeAdapter, onItemPush, onItemPop } });
}

/** The parser leaves spare room in each array, and each string as a chain of its pieces, which V8 joins when it is read. */
function compact(element: Element): void {
  element.childNodes = element.childNodes.slice();
  element.attrs = element.attrs.slice();
  for (const node of [...element.attrs, ...element.childNodes]) if ("value" in node) Number(node.value);
}

export function attribute(element: Element, name: string): string | undefined {
  return element.attrs.find((candidate) => candidate.name === name)?.value;
}

export function hasClass(element: Element, name: string): boolean {
  return attribute(element, "class")?.split(/\s+/).includes(name) ?? false;
}

export function isHidden(element: Element): boolean {
  return (
    UNSEEN_TAGS.has(element.tagName) ||
    element.attrs.some(
      ({ name, value }) =>
        (name === "hidden" && value !== "until-found") ||
        (name === "aria-hidden" && value === "true") ||
        (name === "style" && /display\s*:\s*none/i.test(value)),
    )
  );
}

export function children(parent: Parent): Element[] {
  return parent.childNodes.filter((node) => "tagName" in node);
}

/** The first element below `parent` that `matches`. */
export function findFirst(parent: Parent, matches: (element: Element) => boolean): Element | undefined {
  for (const node of parent.childNodes) {
    const found = "tagName" in node && (matches(node) ? node : findFirst(node, matches));
    if (found) return found;
  }
  return undefined;
}

export function findAll(parent: Parent, matches: (element: Element) => boolean): Element[] {
  const found: Element[] = [];
  findFirst(parent, (element) => {
    if (matches(element)) found.push(element);
    return false;
  });
  return found;
}

/** The visible text below `parent`, with its white space as written. */
export function textOf(parent: Parent): string {
  const pieces: string[] = [];
  const collect = ({ childNodes }: Parent): void => {
    for (const node of childNodes) {
      if ("value" in node) pieces.push(node.value);
      if (!("tagName" in node) || isHidden(node)) continue;
      collect(node);
      // Highlighters that wrap each line in a block may or may not end it with a newline too.
      if (node.tagName === "br" || (node.tagName === "div" && !pieces.at(-1)?.endsWith("\n"))) pieces.push("\n");
    }
  };
  collect(parent);
  return pieces.join("");
}

/** The text with which `parent` opens. */
export function openingText({ childNodes: [first] }: Parent): string {
  if (first && "value" in first) return first.value;
  return first && "tagName" in first ? openingText(first) : "";
}
