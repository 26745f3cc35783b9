import { MAIN, TARGET } from "./marks.js";
import { fits } from "./reading.js";

const SURROUNDINGS = "(The page's menus and margins:)";

export interface Layout {
  /** All of the page, with no marks. */
  text: string;
  /** The start of `text` that is worth reading first. */
  main: string;
  /** Where in `text` the address's fragment points, if that is of use. */
  target?: number;
}

const unmarked = (text: string): string => text.replaceAll(MAIN, "").replace(TARGET, "");

/** A page that fits keeps its order. In a longer one the main content comes first, so menus cost nothing unless read. */
export function layOut(marked: string, tokenMax: number): Layout {
  const whole = unmarked(marked);
  if (fits(whole, tokenMax)) return { text: whole, main: whole };
  const [before = "", content = "", after = ""] = marked.split(MAIN);
  const isSplit = content.trim() !== "" && `${before}${after}`.trim() !== "";
  const ordered = isSplit ? `${content.trimEnd()}\n${SURROUNDINGS}\n${before}${after}` : marked.replaceAll(MAIN, "");
  const text = unmarked(ordered).trimEnd();
  const target = ordered.indexOf(TARGET);
  return {
    text,
    main: isSplit ? `${unmarked(content).trimEnd()}\n` : text,
    target: target >= 0 && target < text.length ? target : undefined,
  };
}
