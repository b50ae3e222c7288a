// On the console's Analytics page: how the offers sell.

/** @import * as Wire from "../../wire.js" */

import { number, panel, table } from "../../console-helpers.js";
import { words } from "../../helpers.js";

/** @param {Wire.OfferSales[]} offers */
export function salesPanel(offers) {
  const currencies = [...new Set(offers.flatMap(({ takings }) => Object.keys(takings)))];
  const rows = offers.map(({ offer, sold, buyers, refunded, cancelled, takings }) => [
    words(offer),
    ...[sold, buyers, refunded, cancelled, ...currencies.map((each) => takings[each] ?? 0)].map(number),
  ]);
  const headings = ["Offer", "#Sold", "#Buyers", "#Refunded", "#Cancelled", ...currencies.map((each) => `#${words(each)} taken`)];
  return offers.length > 0 && panel("Offers", table(headings, rows));
}
