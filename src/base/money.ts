/** Money is counted in whole billionths of a dollar, so that sums are exact. */
export type Nanodollars = number;

export const toNanodollars = (dollars: number): Nanodollars => Math.round(dollars * 1e9);

export const toDollars = (amount: Nanodollars): number => amount / 1e9;

/** `$1.50`, or `$0.0042` where cents would hide the amount. */
export function formatDollars(dollars: number): string {
  const wholeCents = Math.abs(dollars * 100 - Math.round(dollars * 100)) < 1e-9;
  return `$${dollars.toFixed(dollars >= 1 || wholeCents ? 2 : 4)}`;
}
