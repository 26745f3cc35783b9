import { oneLine } from "../../base/text.js";
import {
  attribute,
  children,
  type Element,
  findAll,
  findFirst,
  isHidden,
  openingText,
  type Parent,
  textOf,
} from "./dom.js";
import { describeControl } from "./forms.js";
import { MAIN, TARGET } from "./marks.js";
import type { PageLinks } from "./page-links.js";
import { writeRows } from "./tables.js";
import { inline, Writer } from "./writer.js";

const BLOCK =
  /^(address|article|aside|caption|center|details|dialog|div|dl|dt|fieldset|figcaption|figure|footer|header|hgroup|hr|legend|main|menu|nav|p|section|summary|table|td|th|tr|ul)$/;
/** What documentation tools put beside each heading, as a link to it. */
const PERMALINK = /^[¶#§🔗]?$/u;
const LABEL_WIDTH = 80;

const isMain = (element: Element): boolean => element.tagName === "main" || attribute(element, "role") === "main";

/** A document as compact Markdown, with the marks of `marks.ts`. `fragment` names the element to mark. */
export function renderDocument(document: Parent, links: PageLinks, fragment: string): string {
  return new Renderer(document, links, fragment).render();
}

class Renderer {
  private readonly out = new Writer();
  private readonly main?: Element;
  private readonly target?: Element;
  private inLink = false;

  constructor(
    private readonly document: Parent,
    private readonly links: PageLinks,
    fragment: string,
  ) {
    this.main = findFirst(document, isMain);
    const isNamed = (element: Element): boolean =>
      attribute(element, "id") === fragment || (element.tagName === "a" && attribute(element, "name") === fragment);
    if (fragment) this.target = findFirst(document, isNamed);
  }

  render(): string {
    const refresh = findFirst(this.document, (element) => /^refresh$/i.test(attribute(element, "http-equiv") ?? ""));
    const next = this.links.resolve(
      /url\s*=\s*['"]?([^'"]+)/i.exec((refresh && attribute(refresh, "content")) ?? "")?.[1],
    );
    if (next) this.out.block(() => this.out.word(`Redirects to ${this.links.mark(next, "redirect")}`));
    this.contents(this.document);
    return this.out.text();
  }

  private contents(parent: Parent): void {
    for (const node of parent.childNodes) {
      if ("value" in node) this.out.words(node.value);
      else if ("tagName" in node) this.visit(node);
    }
  }

  private visit(element: Element, lead?: string): void {
    if (isHidden(element)) return;
    const { out } = this;
    if (element === this.target) {
      if (element.tagName !== "a" && element.tagName !== "span") out.endLine();
      out.mark(TARGET);
    }
    if (element !== this.main) return this.write(element, lead);
    out.block(() => out.mark(MAIN));
    out.block(() => this.write(element));
    out.mark(MAIN);
  }

  private write(element: Element, lead = "- "): void {
    const { out } = this;
    const { tagName } = element;
    const contents = (): void => this.contents(element);
    switch (tagName) {
      case "a":
        return this.link(element);
      case "br":
        return out.endLine();
      case "img":
        return this.image(element);
      case "frame":
      case "iframe":
        return this.frame(element);
      case "pre":
      case "xmp":
        return this.codeBlock(element);
      case "code":
      case "kbd":
      case "samp":
      case "tt":
        return this.code(element);
      case "sup":
        // Without it, 10<sup>3</sup> would read as 103.
        if (/^[\w−-]/.test(openingText(element))) out.words("^");
        return contents();
      case "del":
      case "s":
        out.words("~~");
        contents();
        return out.words("~~");
      case "blockquote":
        return out.block(contents, "> ", 2);
      case "dd":
        return out.block(contents, "", 1);
      case "li":
        return out.block(contents, lead, 2);
      case "ol":
        return out.block(() => this.numberedItems(element));
      case "thead":
      case "tbody":
      case "tfoot":
        return writeRows(element, out, (part) => this.visit(part));
      case "form":
        out.block(() => out.word(describeControl(element)));
        return out.block(contents, "", 2);
      case "button":
      case "input":
      case "select":
      case "textarea":
        return out.words(` ${describeControl(element)} `);
      default:
        if (/^h[1-6]$/.test(tagName))
          return out.block(() => out.oneLine(contents), `${"#".repeat(+tagName.slice(1))} `);
        return BLOCK.test(tagName) ? out.block(contents) : contents();
    }
  }

  private numberedItems(list: Element): void {
    const start = Number.parseInt(attribute(list, "start") ?? "");
    let number = Number.isNaN(start) ? 1 : start;
    for (const node of list.childNodes) {
      if ("value" in node) this.out.words(node.value);
      else if ("tagName" in node) this.visit(node, node.tagName === "li" ? `${number++}. ` : undefined);
    }
  }

  private link(anchor: Element): void {
    const { out, links, inLink } = this;
    const url = links.target(anchor);
    const address = attribute(anchor, "href") ?? "";
    const text = inline(textOf(anchor));
    if (!url && address.includes("#") && PERMALINK.test(text) && children(anchor).length === 0) return;
    const { written } = out;
    this.inLink = url !== undefined;
    // A card of several blocks is one link, so its number must end the same line.
    if (url && !findFirst(anchor, ({ tagName }) => tagName === "pre")) out.oneLine(() => this.contents(anchor));
    else this.contents(anchor);
    this.inLink = inLink;
    const name = inline(attribute(anchor, "aria-label") ?? attribute(anchor, "title") ?? "");
    if (url) {
      if (out.written === written) out.word(name || (children(anchor).length > 0 ? "link" : ""));
      const mark = links.mark(url, oneLine(text || name, LABEL_WIDTH));
      if (out.written > written) out.suffix(mark);
    }
    const contact = /^(?:mailto|tel):([^?]+)/i.exec(address)?.[1];
    if (contact && !text.includes(contact)) out.suffix(`(${inline(contact)})`);
  }

  private image(image: Element): void {
    const description = inline(attribute(image, "alt") ?? "");
    if (description) this.out.words(this.inLink ? ` ${description} ` : ` <image: ${description}> `);
  }

  private frame(frame: Element): void {
    const url = this.links.target(frame);
    const label = inline(attribute(frame, "title") ?? attribute(frame, "name") ?? "");
    if (url) this.out.block(() => this.out.word(`<frame${label && `: ${label}`}> ${this.links.mark(url, label)}`));
  }

  private code(code: Element): void {
    if (findFirst(code, ({ tagName }) => tagName === "pre")) return this.contents(code);
    const text = textOf(code);
    if (this.inLink && !text.includes("[")) this.out.words(text);
    else this.out.code(text);
    for (const { mark } of this.linksIn(code)) this.out.suffix(mark);
  }

  /** Code stays exactly as written, so the numbers of its links come after it. */
  private codeBlock(pre: Element): void {
    this.out.codeBlock(textOf(pre));
    const links = new Set(this.linksIn(pre).map(({ label, mark }) => `${label} ${mark}`));
    if (links.size > 0) this.out.block(() => this.out.word([...links].join(", ")), "Links: ");
  }

  private linksIn(code: Element): { label: string; mark: string }[] {
    return findAll(code, ({ tagName }) => tagName === "a").flatMap((anchor) => {
      const url = this.links.target(anchor);
      const label = oneLine(inline(textOf(anchor)), LABEL_WIDTH);
      return url ? [{ label, mark: this.links.mark(url, label) }] : [];
    });
  }
}
