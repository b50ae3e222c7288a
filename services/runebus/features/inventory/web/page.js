// The page `items`: what the player owns, and at `#/items/offers` what they can buy.

/** @import { Holdings } from "./holdings.js" */
/** @import { Held, Slot } from "./types.js" */

import { askFirst, fillSlot, h, number, render, titleOf, words } from "../../helpers.js";
import { bundleText, priceText, swatch } from "./bundle.js";
import { action, equipButton, followHoldings } from "./holdings.js";
import { offerCards, purseText } from "./offers.js";

const LIST = new Intl.ListFormat("en-GB");

/** @param {Held} held @param {number} count @param {Holdings} holdings */
function sellButton({ item, definition }, count, { contents, send }) {
  const price = Object.fromEntries(Object.entries(definition?.sell_price ?? {}).map(([id, amount]) => [id, amount * count]));
  const what = definition?.unique ? (count === 1 ? "a spare" : `${number(count)} spares`) : count === 1 ? "one" : `all ${number(count)}`;
  async function sell() {
    const question = `Sell ${bundleText({ items: { [item]: count } }, contents)}?`;
    const detail = `You get ${priceText(price, contents)}${definition?.unique ? ", and keep your first copy" : ""}.`;
    if (await askFirst(question, detail, "Sell")) await send({ type: "sell_items", item, count });
  }
  return action(`sell:${item}:${count > 1}`, `Sell ${what} for ${priceText(price, contents)}`, sell);
}

/** @param {Held} held @param {Holdings} holdings */
function itemCard(held, holdings) {
  const { item, definition, count, spares, sellable, equipped } = held, name = definition?.name ?? words(item);
  const slot = definition?.slot, key = `equip:${item}`;
  return h("article", { class: ["panel item-card", equipped && "equipped"], "aria-label": name },
    swatch(definition ?? { name }, "large"),
    h("h3", null, name),
    h("p", { class: "muted" }, definition ? definition.description : "It has been withdrawn. You keep it, and can use it if it returns."),
    h("div", { class: "row" },
      !definition?.unique && h("span", { class: "badge" }, `You have ${number(count)}`),
      equipped && h("span", { class: "badge good" }, "Equipped"),
      spares > 0 && h("span", { class: "badge" }, `${number(spares)} spare`)),
    h("div", { class: "item-actions" },
      slot && (equipped ? action(key, "Take off", () => holdings.send({ type: "empty_slot", slot })) : equipButton(key, item, holdings)),
      sellable > 0 && sellButton(held, 1, holdings),
      sellable > 1 && sellButton(held, sellable, holdings)));
}

/** @param {string} title @param {string} line @param {Held[]} items @param {Holdings} holdings */
const group = (title, line, items, holdings) =>
  h("section", { "aria-label": title }, h("h2", null, title), line && h("p", { class: "muted" }, line),
    items.length > 0 && h("div", { class: "item-grid" }, items.map((each) => itemCard(each, holdings))));

/** @param {Holdings} holdings */
function owned(holdings) {
  const { items, slots, offers } = holdings.view;
  const inSlot = (/** @type {Slot} */ { slot }) => items.filter((each) => each.definition?.slot === slot);
  const others = items.filter((each) => !slots.some((slot) => inSlot(slot).includes(each)));
  if (!items.length) {
    return h("section", { class: "panel notice" }, h("p", null, "You have no items yet. Those that you buy or earn are kept here."),
      offers.length > 0 && h("a", { class: "button primary", href: "#/items/offers" }, "See the offers"));
  }
  return [
    slots.map((slot) => {
      const where = slot.games.length ? `The one that you equip shows in ${LIST.format(slot.games.map(titleOf))}, from your next match.` : "";
      return inSlot(slot).length > 0 && group(slot.name, where, inSlot(slot), holdings);
    }),
    others.length > 0 && group(others.length === items.length ? "Your items" : "Other items", "", others, holdings),
  ];
}

/** @param {Holdings} holdings */
const onSale = (holdings) =>
  h("section", { "aria-label": "Offers" }, h("h2", null, "Offers"),
    holdings.view.offers.length ? [h("p", { class: "muted" }, purseText(holdings)), offerCards(holdings)] : h("p", { class: "muted" }, "Nothing is on sale at the moment."));

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const isOffers = app.params[0] === "offers", body = h("div", { class: "items-page" }), more = h("div", { class: "items-page" });
  const tab = (/** @type {string} */ href, /** @type {string} */ label, /** @type {boolean} */ isOpen) =>
    h("a", { class: "button", href, "aria-current": isOpen && "page" }, label);
  const stop = await followHoldings(app, (holdings) => render(body, isOffers ? onSale(holdings) : owned(holdings)));
  render(root, h("div", { class: "items-page" },
    h("header", { class: "row" }, h("h1", null, "Items"),
      h("nav", { class: "row", "aria-label": "Items" }, tab("#/items", "Yours", !isOffers), tab("#/items/offers", "Offers", isOffers))),
    body, more));
  const others = isOffers ? fillSlot("offers", more, app) : null;
  return () => (stop(), others?.stop());
}
