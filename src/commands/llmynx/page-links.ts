import { attribute, type Element, findFirst, type Parent } from "./dom.js";
import { linkMark } from "./marks.js";

export interface Link {
  url: string;
  label: string;
}

const URL_LENGTH_MAX = 4000;
/** Search pages send each click through an address of their own, which holds the real one in this parameter. */
const REDIRECTORS = new Map([
  ["/l/", "uddg"],
  ["/url", "q"],
]);

const withoutFragment = (url: string): string => url.replace(/#.*/, "");

function unwrapped(url: URL): URL {
  const parameter = REDIRECTORS.get(url.pathname);
  const inner = (parameter && url.searchParams.get(parameter)) ?? "";
  return (/^https?:/.test(inner) && URL.parse(inner)) || url;
}

/** The distinct places that a page leads to, in order. */
export class PageLinks {
  readonly list: Link[] = [];
  private readonly indexes = new Map<string, number>();
  private readonly base: string;
  private readonly self: string;

  constructor(document: Parent, url: string) {
    const base = findFirst(document, ({ tagName }) => tagName === "base");
    this.base = (base && URL.parse(attribute(base, "href") ?? "", url)?.href) ?? url;
    this.self = withoutFragment(url);
  }

  /** Undefined for a place on the same page, and for one that cannot be opened from it. */
  resolve(address: string | undefined): string | undefined {
    const url = address === undefined ? null : URL.parse(address, this.base);
    if (!url || url.href.length > URL_LENGTH_MAX) return undefined;
    // As in any browser, the web cannot lead to local files.
    const isOpenable = /^https?:$/.test(url.protocol) || (url.protocol === "file:" && this.self.startsWith("file:"));
    return isOpenable && !url.href.startsWith(`${this.self}#`) ? unwrapped(url).href : undefined;
  }

  target(element: Element): string | undefined {
    return this.resolve(attribute(element, "href") ?? attribute(element, "src"));
  }

  mark(url: string, label: string): string {
    if (!this.indexes.has(url)) this.indexes.set(url, this.list.push({ url, label }) - 1);
    return linkMark(this.indexes.get(url) ?? 0);
  }
}
