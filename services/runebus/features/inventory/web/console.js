// In the console: a player's items and orders.

/** @import * as Wire from "../../wire.js" */
/** @import { View } from "./types.js" */

import { number, panel, table, traceHash, when } from "../../console-helpers.js";
import { h, render, words } from "../../helpers.js";
import { bundleText, contentsOf, mount as bundle, priceText } from "./bundle.js";

const ORDERS_SHOWN = 20;

/** @type {import("../../console-helpers.js").Console} */
export default { slots: { player: showInventory, bundle } };

/** @param {HTMLElement} root @param {import("../../console-helpers.js").Visit} visit @param {string} actor */
async function showInventory(root, { client }, actor) {
  /** @type {[{view: View}, Wire.Order[], Wire.BundleContents]} */
  const [{ view }, orders, contents] = await Promise.all([
    client.get(`/v1/streams/${encodeURIComponent(actor.replace(/^player\./, "inventory."))}`),
    client.get(`/v1/operator/players/${encodeURIComponent(actor)}/orders`, { limit: ORDERS_SHOWN }),
    contentsOf(client),
  ]);
  const items = view.items.map(({ item, definition, count, spares, equipped }) => [
    definition?.name ?? `${item} (withdrawn)`,
    number(count + spares),
    equipped ? "Equipped" : "",
  ]);
  const rows = orders.map((each) => [
    h("a", { href: traceHash(each.order) }, bundleText(each.bundle, contents)),
    priceText(each.price, contents),
    words(each.status),
    when(each.at),
  ]);
  render(root,
    panel("Items", items.length ? table(["Item", "#Copies", "Use"], items) : h("p", { class: "muted" }, "This player has no items.")),
    rows.length > 0 && panel("Latest orders", table(["Bundle", "Price", "Status", "When"], rows)));
}
