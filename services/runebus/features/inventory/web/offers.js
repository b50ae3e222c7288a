// The offers that are on sale. They are a tab of the items' page, and the slot `shop`.

/** @import { Holdings } from "./holdings.js" */
/** @import { Offer } from "./types.js" */

import { askFirst, h, number, render, sentence } from "../../helpers.js";
import { bundleList, bundleText, moneyText, priceText, swatch } from "./bundle.js";
import { action, equipButton, followHoldings } from "./holdings.js";

/** @param {Offer} offer @param {Holdings} holdings */
function whyNot(offer, { available, contents }) {
  if (offer.why_not) return sentence(offer.why_not.message);
  const short = Object.entries(offer.price).flatMap(([id, amount]) => (amount > available(id) ? [[id, amount - available(id)]] : []));
  return short.length ? `You need another ${priceText(Object.fromEntries(short), contents)}.` : null;
}

/** @param {Offer} offer @param {Holdings} holdings */
async function buy({ offer, name, price, bundle }, { contents, available, send }) {
  const left = Object.fromEntries(Object.entries(price).map(([id, amount]) => [id, available(id) - amount]));
  const detail = `You get ${bundleText(bundle, contents)} for ${priceText(price, contents)}, which leaves you ${priceText(left, contents)}.`;
  if (!Object.keys(price).length || (await askFirst(`Buy ${name}?`, detail, "Buy"))) await send({ type: "buy_offer", offer, price });
}

/** @param {Offer} offer @param {Holdings} holdings */
function offerCard(offer, holdings) {
  const { view, contents } = holdings, ids = Object.keys(offer.bundle.items ?? {}), items = ids.map((id) => contents.items[id]);
  const isOnlyItem = ids.length === 1 && bundleText(offer.bundle, contents) === offer.name;
  const wearable = offer.why_not && view.items.find((each) => ids.includes(each.item) && each.definition?.slot);
  const isOrdered = view.orders.some((order) => order.offer === offer.offer);
  const obstacle = isOrdered ? "Your order is being paid." : whyNot(offer, holdings), key = `offer:${offer.offer}`;
  const ends = offer.closes && new Date(offer.closes).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const label = Object.keys(offer.price).length ? `Buy for ${priceText(offer.price, contents)}` : "Take it for free";
  const description = offer.description || (isOnlyItem && items[0]?.description);
  return h("article", { class: "panel item-card", "aria-label": offer.name },
    swatch(items.find((item) => item?.look) ?? { name: offer.name }, "large"),
    h("h3", null, offer.name),
    description && h("p", { class: "muted" }, description),
    !isOnlyItem && bundleList(offer.bundle, contents),
    h("div", { class: "row" },
      !!ends && h("span", { class: "badge gold" }, `Until ${ends}`),
      !!offer.left && !offer.why_not && h("span", { class: "badge" }, `You can buy ${offer.left === 1 ? "one" : number(offer.left)}`)),
    h("div", { class: "item-actions" },
      obstacle && h("p", { class: "muted" }, obstacle),
      !wearable ? action(key, label, () => buy(offer, holdings), { primary: true, whyNot: obstacle })
        : wearable.equipped ? h("span", { class: "badge good" }, "Equipped") : equipButton(key, wearable.item, holdings)));
}

/** @param {Holdings} holdings */
export const offerCards = (holdings) => h("div", { class: "item-grid" }, holdings.view.offers.map((offer) => offerCard(offer, holdings)));

/** What the player has of each currency that an offer asks for. @param {Holdings} holdings */
export function purseText({ view, available, contents }) {
  const ids = [...new Set(view.offers.flatMap((offer) => Object.keys(offer.price)))];
  return ids.length ? `You have ${ids.map((id) => moneyText(id, available(id), contents)).join(" and ")} to spend.` : "";
}

/** @type {import("../../helpers.js").Mount} */
export const mount = (root, app) =>
  followHoldings(app, (holdings) => render(root, holdings.view.offers.length > 0 && [h("h2", null, "Offers"), offerCards(holdings)]));
