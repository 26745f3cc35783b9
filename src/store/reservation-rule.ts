import type { Nanodollars } from "../base/money.js";
import type { ReservationRequest } from "./types.js";

/** How much a call may reserve, given what the account has spent and what open calls hold. */
export function decideReservation(
  { limit, wanted, least }: ReservationRequest,
  { spent, reserved }: { spent: Nanodollars; reserved: Nanodollars },
): Nanodollars | "contended" | "exhausted" {
  const left = limit.amount - spent;
  if (wanted === 0 || wanted <= left - reserved) return wanted;
  if (least > left) return "exhausted";
  // Open calls will give most of their money back, which beats paying for a reply that is cut short.
  return reserved > 0 ? "contended" : left;
}
