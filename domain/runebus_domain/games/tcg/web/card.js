// The face of a card, for the duel and for other pages.

/** @import { Card } from "./types.js" */

import { explain, h, useStylesheet, words } from "../../helpers.js";
import { RARITIES, cardArt, emblem } from "./art.js";
import { KEYWORDS, KINDS, STATS } from "./terms.js";

await useStylesheet(new URL("card.css", import.meta.url));

// A face may be inside a button.
const NO_STOP = { focusable: false };
const MENTIONS = new RegExp(`\\b(?:${KEYWORDS.map(([pattern]) => `(${pattern})`).join("|")})\\b`, "gi");

/** @param {string} category */
export const kindName = (category) => KINDS[category]?.[0] ?? words(category);

/** @param {Card} card */
const categoryOf = (card) => (card.support ? "support" : (card.category ?? "card"));

/** @param {Card} card */
const kindOf = (card) => kindName(categoryOf(card));

/** @param {Card} card */
const rarityText = (card) => `${words(card.rarity)}. The more pips, the rarer the card.`;

/** @param {Card} card */
function marksText({ stars, upgrade, bonus }) {
  const marks = [stars && `${stars} ${stars > 1 ? "stars" : "star"} from duplicates`, upgrade && `upgrade level ${upgrade}`];
  return `It has ${marks.filter(Boolean).join(" and ")}${bonus ? `, so its numbers are ${bonus}% higher` : ""}.`;
}

/** What a screen reader says for a face. @param {Card} card */
export const cardLabel = (card) => `${card.name}, ${card.rarity} ${kindOf(card)}`;

/** One pip for each step of rarity, so that it never depends on colour. @param {string} rarity */
export function pips(rarity) {
  const count = Math.max(RARITIES.indexOf(rarity), 0) + 1;
  return h("span", { class: "tcg-pips", dataset: { rarity }, "aria-hidden": "true" }, ...Array.from({ length: count }, () => h("i", {})));
}

/** @param {string} icon @param {string} name @param {number | undefined} value @param {number} hue */
function stat(icon, name, value, hue) {
  return value ? explain(h("span", { class: ["tcg-stat", `of-${name}`] }, emblem(icon, hue), value), STATS[name], NO_STOP) : null;
}

/** @param {import("./types.js").Stats} stats @param {number} [hp] */
export function statLine(stats, hp) {
  const { attack = 0, magic = 0, defence } = stats;
  return h("span", { class: "tcg-stats" },
    stat("heart", "hp", hp, 355),
    magic > attack ? stat("crystal", "magic", magic, 205) : stat("swords", "attack", attack, 40),
    stat("shield", "defence", defence, 215));
}

/** It is as wide as its parent. @param {Card} card */
export function cardFace(card) {
  const marks = [card.stars ? `${card.stars}★` : "", card.upgrade ? `+${card.upgrade}` : ""].join(" ").trim();
  return h("span", { class: "tcg-card", dataset: { rarity: card.rarity } },
    h("span", { class: "tcg-card-body" },
      cardArt(card),
      marks && explain(h("span", { class: "tcg-marks" }, marks), marksText(card), NO_STOP),
      explain(pips(card.rarity), rarityText(card), NO_STOP),
      h("span", { class: "tcg-name" }, card.name),
      explain(h("span", { class: "tcg-kind" }, kindOf(card)), KINDS[categoryOf(card)]?.[1], NO_STOP),
      statLine(card.stats ?? {}, card.hp)));
}

export function cardBack() {
  return h("span", { class: "tcg-card back" }, h("span", { class: "tcg-card-body" }, emblem("seal")));
}

/** @param {string} text @param {string | undefined} meaning */
const term = (text, meaning) => explain(h("span", { class: "tcg-term" }, text), meaning);

/** Only a keyword's first mention is marked. @param {string} sentence @param {Set<number>} marked */
function withKeywords(sentence, marked) {
  const parts = [];
  let from = 0;
  for (const { 0: text, index, ...groups } of sentence.matchAll(MENTIONS)) {
    const keyword = KEYWORDS.findIndex((_, place) => groups[place + 1] !== undefined);
    // A move's name may have such a word in it.
    if (marked.has(keyword) || index < sentence.search(/ \((light|heavy|magic|skill)\):/)) continue;
    marked.add(keyword);
    parts.push(sentence.slice(from, index), term(text, KEYWORDS[keyword][1]));
    from = index + text.length;
  }
  return [...parts, sentence.slice(from)];
}

/** The card's own text, a sentence to a line. @param {Card} card */
export function cardText(card) {
  const sentences = (card.text ?? "").split(/(?<=\.) /).filter(Boolean), marked = new Set();
  return h("div", { class: "tcg-text" },
    h("p", { class: "tcg-kind-line" }, pips(card.rarity), term(words(card.rarity), rarityText(card)), term(kindOf(card), KINDS[categoryOf(card)]?.[1])),
    ...sentences.map((sentence) => h("p", {}, withKeywords(sentence, marked))));
}
