// Cards as plain text, for a server on which no game draws any.

/** @import { Face, Faces } from "./types.js" */

import { h, s, useStylesheet, words } from "../../helpers.js";

await useStylesheet(new URL("plain-faces.css", import.meta.url));

/** @param {Face[]} cards @returns {Faces} */
export function plainFaces(cards) {
  // A rarer card sells for more.
  const price = (/** @type {string} */ rarity) => Math.max(...cards.map((card) => (card.rarity === rarity && card.sell_price) || 0));
  const RARITIES = [...new Set(cards.map((card) => card.rarity))].sort((a, b) => price(a) - price(b));
  const rank = (/** @type {string} */ rarity) => RARITIES.findIndex((each) => each.toLowerCase() === rarity.toLowerCase()) + 1;
  /** @type {Faces["emblem"]} */
  const emblem = (_, hue = 45) =>
    s("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: "M12 3l8 9-8 9-8-9z", fill: `hsl(${hue} 60% 60%)` }));
  /** @type {Faces} */
  const faces = {
    RARITIES,
    emblem,
    kindName: words,
    pips: (rarity) => h("span", { title: rarity }, "◆".repeat(rank(rarity))),
    cardArt: (card) => emblem("", card.id * 47),
    cardBack: () => h("div", { class: "plain-card" }),
    cardLabel: (card) => `${card.name}, ${card.rarity} ${words(card.category)}`,
    cardText: (card) => h("p", null, card.text),
    cardFace: (card) => h("div", { class: "plain-card" }, h("strong", null, card.name), faces.cardArt(card), faces.pips(card.rarity)),
  };
  return faces;
}
