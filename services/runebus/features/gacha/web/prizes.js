// What a pack can hold, in one shape for cards and items.

/** @import { BannerView } from "../../wire.js" */
/** @import { Card, Holdings } from "./holdings.js" */
/** @import { Message } from "./types.js" */
/**
 * @typedef {object} Prize
 * @property {number} [card]
 * @property {string} name
 * @property {string} rarity
 * @property {number} rank From 0, for the commonest.
 * @property {string} label
 * @property {() => Element} face
 * @property {() => Element} text
 */

import { h, number, words } from "../../helpers.js";
import { cardFace, cardLabel, cardText, emblem, RARITIES } from "./faces.js";

/** @param {Card} card @returns {Prize} */
export const cardPrize = (card) =>
  ({ card: card.id, name: card.name, rarity: card.rarity, rank: RARITIES.indexOf(card.rarity), label: cardLabel(card), face: () => cardFace(card), text: () => cardText(card) });

/** @param {{item: string, count: number, rarity: string}} drawn @param {BannerView} [banner] @returns {Prize} */
export function itemPrize({ item, count, rarity }, banner) {
  const known = banner?.items.find((each) => each.item === item), tiers = (banner?.tiers ?? []).map((tier) => tier.name).reverse();
  const name = `${known?.name ?? words(item)}${count > 1 ? ` ×${number(count)}` : ""}`;
  const hue = [...item].reduce((sum, letter) => sum * 31 + letter.charCodeAt(0), 0) % 360;
  return {
    name, rarity, rank: tiers.indexOf(rarity), label: `${name}, ${rarity} item`,
    face: () => h("span", { class: "item-face", dataset: { rarity } }, emblem("crystal", hue), h("strong", null, name), h("span", null, words(rarity))),
    text: () => h("p", null, `${words(rarity)}. It goes to your items.${known?.unique ? " You need only one, and another is kept as a spare." : ""}`),
  };
}

/** In the order in which they were drawn. @param {Holdings} holdings @param {Message} pulled @param {BannerView} [banner] */
export function prizesOf(holdings, pulled, banner) {
  /** @type {Prize[]} */
  const prizes = pulled.cards.map((/** @type {{card: number}} */ drawn) => cardPrize(holdings.card(drawn.card)));
  for (const drawn of pulled.items ?? []) prizes.splice(drawn.number, 0, itemPrize(drawn, banner));
  return prizes;
}

/** What one draw from it is called. @param {BannerView} banner */
export const nounOf = ({ cards, items }) => (!items.length ? "card" : cards.length ? "prize" : "item");
