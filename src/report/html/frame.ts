import LOG_STYLE from "./log.css";
import { escapeHtml } from "./text.js";
import THEME_STYLE from "./theme.css";

export const COMBINED = "combined";

/** How every page begins, and so how one is told from a file that somebody else put in its place. */
const PAGE_START = `<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=generator content=naisys>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
`;

const NUMBER_TAG = /^<meta name=page content=(\d{1,9})>/;
/** How much of a page `numberIn` needs. */
export const NUMBERED_BYTES = PAGE_START.length + 40;

/** The number of the page that begins with this text, if it is one. */
export function numberIn(start: string): number | undefined {
  const digits = start.startsWith(PAGE_START) && NUMBER_TAG.exec(start.slice(PAGE_START.length))?.[1];
  return digits ? Number(digits) : undefined;
}

/** A page's own file, or with no number the name that always leads to the latest. */
export function pageFile(name: string, number?: number): string {
  return number === undefined ? `${name}-log.html` : `${name}-log.${number}.html`;
}

export function pageLink(text: string, name: string, number?: number): string {
  return `<a href=${encodeURIComponent(pageFile(name, number))}>${escapeHtml(text)}</a>`;
}

/** All but the entries. Nothing has to follow them: the style moves `#end` down, and HTML needs no end tag for the body. */
export function pageHead(name: string, number: number): string {
  const title = name === COMBINED ? "All agents" : escapeHtml(name);
  const links = [
    number > 1 ? pageLink("← Older", name, number - 1) : "",
    pageLink("Latest", name),
    name === COMBINED ? "" : pageLink("All agents", COMBINED),
    "<a href=#end>End ↓</a>",
  ];
  return `${PAGE_START}<meta name=page content=${number}>
<meta name=viewport content="width=device-width, initial-scale=1">
<title>${title} · page ${number} · naisys</title>
<style>${(THEME_STYLE + LOG_STYLE).replace(/\s+/g, " ")}</style>
<body${name === COMBINED ? " class=combined" : ""}>
<footer id=end></footer>
<nav><h1>${title} <small>page ${number} · times in UTC</small></h1>${links.join(" ")}</nav>
`;
}

/** The last entry of a page that has a successor. */
export function onwardLink(name: string, next: number): string {
  return `<article class=onward>${pageLink("Newer →", name, next)}</article>\n`;
}
