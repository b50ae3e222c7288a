// A payment as people read it.

/** @import * as Wire from "../../wire.js" */

/** @type {Record<Wire.PaymentView["status"], string>} */
const STATUSES = {
  unreported: "Not reported yet",
  pending: "Waiting for the money",
  failed: "Not paid",
  delivered: "Delivered",
  disputed: "Disputed with the bank",
  partly_refunded: "Partly refunded",
  refunded: "Refunded",
  charged_back: "Reversed by the bank",
};

/** @param {Wire.PaymentView} payment */
export const statusOf = ({ status, test }) => STATUSES[status] + (test ? " (a test)" : "");

/** @param {Wire.PaymentView} payment */
export const productOf = ({ name, quantity }) => (quantity && quantity > 1 ? `${name} ×${quantity}` : (name ?? ""));

/** @param {Wire.PaymentView} payment */
export function priceOf({ amount, currency }) {
  if (amount == null || !currency) return "";
  const style = new Intl.NumberFormat(undefined, { style: "currency", currency });
  return style.format(amount / 10 ** (style.resolvedOptions().maximumFractionDigits ?? 2));
}
