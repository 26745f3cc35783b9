import { type Element, findAll, findFirst, hasClass, type Parent, textOf } from "./dom.js";
import type { PageLinks } from "./page-links.js";
import { inline, Writer } from "./writer.js";

const part = (result: Element, name: string): Element | undefined =>
  findFirst(result, (element) => hasClass(element, name));

/** The results of DuckDuckGo's plain page, without its forms and advertisements; "" for any other page. */
export function renderResults(document: Parent, links: PageLinks): string {
  const out = new Writer();
  for (const result of findAll(document, (element) => hasClass(element, "result"))) {
    const [heading, snippet] = [part(result, "result__a"), part(result, "result__snippet")];
    const url = heading && !hasClass(result, "result--ad") && links.target(heading);
    if (!url) continue;
    const title = inline(textOf(heading));
    out.block(() => out.word(`${title} ${links.mark(url, title)} ${new URL(url).host}`));
    if (snippet) out.block(() => out.words(textOf(snippet)), "", 2);
  }
  return out.text();
}
