// The search and filters over a grid of cards. They stay in the page while the grid is drawn again.

/** @import { Card, Holdings } from "./holdings.js" */

import { h, words } from "../../helpers.js";
import { kindName, RARITIES } from "./faces.js";

/** @param {Holdings} holdings @param {() => void} onChange @param {{ownedOnly?: boolean}} [options] */
export function cardFilters(holdings, onChange, { ownedOnly = false } = {}) {
  const all = holdings.collectable().map((id) => holdings.card(id)), copies = (/** @type {Card} */ card) => holdings.owned(card.id).copies;
  const rank = (/** @type {{rarity: string}} */ card) => RARITIES.indexOf(card.rarity);
  /** @type {Record<string, (card: Card) => boolean>} */
  const shows = { owned: (card) => copies(card) > 0, duplicates: (card) => copies(card) > 1, missing: (card) => !copies(card), all: () => true };
  /** @type {Record<string, (a: Card, b: Card) => number>} */
  const sorts = {
    rarity: (a, b) => rank(b) - rank(a), category: (a, b) => a.category.localeCompare(b.category),
    name: () => 0, copies: (a, b) => copies(b) - copies(a),
  };
  const select = (/** @type {string[]} */ values, name = words) =>
    h("select", null, values.map((value) => h("option", { value }, value ? name(value) : "Any")));
  const search = h("input", { type: "search", placeholder: "Name or text", maxlength: 64 });
  const category = select(["", ...[...new Set(all.map((card) => card.category))].sort()], kindName);
  const rarity = select(["", ...new Set([...all].sort((a, b) => rank(a) - rank(b)).map((card) => card.rarity))]);
  const show = select(Object.keys(shows)), sort = select(Object.keys(sorts));
  const fields = Object.entries({ Search: search, Category: category, Rarity: rarity, ...(!ownedOnly && { Show: show }), Sort: sort });
  return {
    element: h("div", { class: "card-filters", role: "search", oninput: onChange },
      fields.map(([name, control]) => h("label", { class: "field" }, name, control))),
    chosen() {
      const wanted = search.value.trim().toLowerCase();
      return holdings.collectable()
        .map((id) => holdings.card(id))
        .filter((card) => shows[show.value](card) && `${card.name} ${card.text}`.toLowerCase().includes(wanted))
        .filter((card) => ["", card.category].includes(category.value) && ["", card.rarity].includes(rarity.value))
        .sort((a, b) => sorts[sort.value](a, b) || a.name.localeCompare(b.name));
    },
  };
}
