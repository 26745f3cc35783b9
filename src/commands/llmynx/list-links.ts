import { estimateTokens, takeTokens } from "../../base/tokens.js";
import type { LoadedPage } from "./load.js";

/** Part `wanted` of a page's links, with their addresses. Those on the page's own site are given from its root. */
export function listLinks(page: LoadedPage & { numbers: number[] }, wanted: number, tokenMax: number): string {
  const status = page.status === 200 ? [] : [`HTTP ${page.status}`];
  if (page.links.length === 0) return [...status, "(No links.)"].join("\n");
  const { origin } = new URL(page.url);
  const shown: string[] = [];
  let [parts, tokens] = [1, 0];
  for (const [index, { url, label }] of page.links.entries()) {
    const address = url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
    const line = takeTokens(`[${page.numbers[index]}] ${label && `${label} `}${address}`, tokenMax - 1);
    const cost = estimateTokens(line) + 1;
    if (tokens > 0 && tokens + cost > tokenMax) [parts, tokens] = [parts + 1, 0];
    tokens += cost;
    if (parts === wanted) shown.push(line);
  }
  if (shown.length === 0) throw new Error(`The links fill pages 1 to ${parts}.`);
  const next = wanted < parts ? `; llmynx links <url> ${wanted + 1}` : "";
  return [...status, ...shown, ...(parts > 1 ? [`(Page ${wanted} of ${parts}${next})`] : [])].join("\n");
}
