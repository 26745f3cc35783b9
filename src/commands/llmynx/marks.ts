// Converted text carries these control characters until it is shown. A page's own are spelt out, so it cannot forge one.

/** Stands where the address's `#fragment` points. */
export const TARGET = "\x01";
/** Stands before and after the page's main content. */
export const MAIN = "\x02";

/** Stands for the page's link at this index, until the session gives it a number. */
export const linkMark = (index: number): string => `\0${index}\0`;

export function withLinkNumbers(text: string, numbers: number[]): string {
  return text.replace(/\0(\d+)\0/g, (_, index: string) => `[${numbers[Number(index)]}]`);
}

/** A number in brackets that does not hang on a word, as an index does in `arr[0]`. */
export const LINK_NUMBER = /(?<![\w\])])\[(\d+)\]/g;
