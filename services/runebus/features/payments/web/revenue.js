// On the console's Analytics page: what players have paid in real money.

/** @import * as Wire from "../../wire.js" */

import { columns, figures, number, panel, tableChart } from "../../console-helpers.js";
import { words } from "../../helpers.js";

/** @param {Wire.Revenue} revenue */
export function revenuePanel({ currency, total, products, days }) {
  const digits = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits ?? 2;
  const units = (/** @type {number} */ smallest) => smallest / 10 ** digits;
  const format = (/** @type {number} */ amount) => amount.toLocaleString("en", { minimumFractionDigits: digits });
  const sums = (/** @type {Wire.Takings} */ { gross, refunded }) => [gross, refunded, gross - refunded].map(units).map(format);
  const [gross, refunded, net] = sums(total);
  return panel(
    `Payments in ${currency}`,
    figures([
      ["Payments", number(total.payments)],
      ["Payers", number(total.payers)],
      ["Gross", gross],
      ["Refunded", refunded],
      ["Net", net],
    ]),
    columns(
      "Paid by day",
      Object.entries(days).map(([day, takings]) => ({ day, ...takings })),
      { Gross: (day) => units(day.gross), Refunded: (day) => units(day.refunded) },
      format,
    ),
    tableChart(
      "By product",
      ["Product", "#Payments", "#Payers", "#Gross", "#Refunded", "#Net"],
      Object.entries(products).map(([product, each]) => [words(product), number(each.payments), number(each.payers), ...sums(each)]),
    ),
  );
}
