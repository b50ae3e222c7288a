// In the console: a player's items and orders.

/** @import * as Wire from "../../wire.js" */
/** @import { View } from "./types.js" */

import { badge, number, pagedTable, panel, traceLink, when } from "../../console-helpers.js";
import { h, render, words } from "../../helpers.js";
import { bundleText, contentsOf, mount as bundle, priceText } from "./bundle.js";
import { salesPanel } from "./sales.js";

const ORDERS_SHOWN = 10;

/** @type {import("../../console-helpers.js").Console} */
export default { slots: { playerSummary: showItems, player: showOrders, bundle, stats: (root, _, stats) => render(root, salesPanel(stats.offers)) } };

/** @param {HTMLElement} root @param {import("../../console-helpers.js").Visit} visit @param {string} actor */
async function showItems(root, { client }, actor) {
  /** @type {{view: View}} */
  const { view } = await client.get(`/v1/streams/${actor.replace(/^player\./, "inventory.")}`);
  const items = view.items.map(({ item, definition, count, spares, equipped }) =>
    h("li", null, definition?.name ?? `${item} (withdrawn)`, count + spares > 1 && ` × ${number(count + spares)}`, equipped ? [" ", badge("equipped")] : null),
  );
  render(root, panel("Items", items.length ? h("ul", null, items) : h("p", { class: "muted" }, "This player has no items.")));
}

/** @param {HTMLElement} root @param {import("../../console-helpers.js").Visit} visit @param {string} actor */
async function showOrders(root, { client }, actor) {
  const contents = await contentsOf(client);
  const orders = await pagedTable(["Bundle", "Price", "Status", "When", "Order"], "This player has ordered no offer.", async (before) => {
    /** @type {Wire.Order[]} */
    const page = await client.get(`/v1/operator/players/${actor}/orders`, { before, limit: ORDERS_SHOWN + 1 });
    const rows = page.slice(0, ORDERS_SHOWN).map((each) => [
      h("div", { class: "console-wrap" }, bundleText(each.bundle, contents)),
      priceText(each.price, contents),
      each.status === "open" ? badge("open", "gold") : words(each.status),
      when(each.at),
      traceLink(client, each.order, h("code", null, each.order)),
    ]);
    return { rows, next: page.length > ORDERS_SHOWN ? page[ORDERS_SHOWN - 1].order.split("@")[1] : null };
  });
  render(root, panel("Orders of offers", orders));
}
