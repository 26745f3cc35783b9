import { unescape } from "node:querystring";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import sniffEncoding from "html-encoding-sniffer";
import { oneLine, printable } from "../../base/text.js";
import { findFirst, parseHtml, textOf } from "./dom.js";
import { type Link, PageLinks } from "./page-links.js";
import { renderDocument } from "./render.js";
import { renderResults } from "./search-results.js";
import { inline } from "./writer.js";

const TITLE_WIDTH = 150;

export interface Source {
  url: string;
  /** A `Content-Type`; "" where none is declared. */
  type: string;
  bytes: Uint8Array;
  isSearch: boolean;
}

export interface Converted {
  kind: "html" | "json" | "text";
  title: string;
  /** With the marks of `marks.ts`. */
  text: string;
  links: Link[];
}

export function convert({ url, type, bytes, isSearch }: Source): Converted {
  const transportLayerEncodingLabel = /charset\s*=\s*"?([^\s";]+)/i.exec(type)?.[1];
  const isJson = /^[^;]*json/i.test(type);
  const encoding = sniffEncoding(bytes, { transportLayerEncodingLabel, defaultEncoding: "UTF-8" });
  const text = legacyHookDecode(bytes, encoding);
  if (type ? !/^[^;]*html/i.test(type) : !/^\s*</.test(text)) {
    if (text.includes("\0"))
      throw new Error(`This is not text but ${inline(type) || "binary data"}. Save it with curl -o.`);
    return { kind: isJson ? "json" : "text", title: "", text: printable(text), links: [] };
  }
  const document = parseHtml(text);
  const links = new PageLinks(document, url);
  const title = findFirst(
    document,
    ({ tagName, namespaceURI }) => tagName === "title" && namespaceURI.endsWith("html"),
  );
  return {
    kind: "html",
    title: title ? oneLine(inline(textOf(title)), TITLE_WIDTH) : "",
    text:
      (isSearch && renderResults(document, links)) ||
      renderDocument(document, links, unescape(new URL(url).hash.slice(1))),
    links: links.list,
  };
}
