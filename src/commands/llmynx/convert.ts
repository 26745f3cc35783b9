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
  const isHtml = type
    ? /^[^;]*html/i.test(type)
    : /^(\xef\xbb\xbf)?\s*</.test(String.fromCharCode(...bytes.subarray(0, 256)));
  // Outside HTML only a byte order mark counts, not a <meta> that the text may quote.
  const sample = isHtml ? bytes : bytes.subarray(0, 3);
  const text = legacyHookDecode(
    bytes,
    sniffEncoding(sample, { transportLayerEncodingLabel, defaultEncoding: "UTF-8" }),
  );
  if (!isHtml) {
    if (text.includes("\0") || text.startsWith("%PDF-")) {
      throw new Error(
        `This is ${oneLine(inline(type), TITLE_WIDTH) || "binary data"}, not text. Save it with curl -o.`,
      );
    }
    return { kind: /^[^;]*json/i.test(type) ? "json" : "text", title: "", text: printable(text), links: [] };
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
