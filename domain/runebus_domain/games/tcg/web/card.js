// The face of a card, for the duel and for other pages.

/** @import { Card } from "./types.js" */

import { h, useStylesheet, words } from "../../helpers.js";
import { RARITIES, cardArt, emblem } from "./art.js";

await useStylesheet(new URL("card.css", import.meta.url));

/** @type {Record<string, string>} */
const KINDS = {
  ammunition: "Ammunition", chest: "Chest armour", ashes: "Ash of War", bosses: "Boss", classes: "Class",
  creatures: "Creature", gloves: "Gloves", helms: "Helm", incantations: "Incantation", items: "Item", legs: "Leg armour",
  locations: "Arena", npcs: "NPC", shields: "Shield", sorceries: "Sorcery", spirits: "Spirit", talismans: "Talisman",
  weapons: "Weapon",
};

/** @param {string} category */
export const kindName = (category) => KINDS[category] ?? words(category);

/** @param {Card} card */
const kindOf = (card) => (card.support ? "Support" : kindName(card.category ?? "card"));

/** What a screen reader says for a face. @param {Card} card */
export const cardLabel = (card) => `${card.name}, ${card.rarity} ${kindOf(card)}`;

/** One pip for each step of rarity, so that it never depends on colour. @param {string} rarity */
export function pips(rarity) {
  const count = Math.max(RARITIES.indexOf(rarity), 0) + 1;
  return h("span", { class: "tcg-pips", dataset: { rarity }, "aria-hidden": "true" }, ...Array.from({ length: count }, () => h("i", {})));
}

/** @param {string} icon @param {string} name @param {number | undefined} value @param {number} hue */
function stat(icon, name, value, hue) {
  return value ? h("span", { class: "tcg-stat", title: name }, emblem(icon, hue), String(value)) : null;
}

/** @param {import("./types.js").Stats} stats @param {number} [hp] */
export function statLine(stats, hp) {
  const { attack = 0, magic = 0, defence } = stats;
  return h("span", { class: "tcg-stats" },
    stat("heart", "HP", hp, 355),
    magic > attack ? stat("crystal", "Magic", magic, 205) : stat("swords", "Attack", attack, 40),
    stat("shield", "Defence", defence, 215));
}

/** It is as wide as its parent. @param {Card} card */
export function cardFace(card) {
  const marks = [card.stars ? `${card.stars}★` : "", card.upgrade ? `+${card.upgrade}` : ""].join(" ").trim();
  return h("span", { class: "tcg-card", dataset: { rarity: card.rarity } },
    h("span", { class: "tcg-card-body" },
      cardArt(card),
      marks ? h("span", { class: "tcg-marks" }, marks) : null,
      pips(card.rarity),
      h("span", { class: "tcg-name" }, card.name),
      h("span", { class: "tcg-kind" }, kindOf(card)),
      statLine(card.stats ?? {}, card.hp)));
}

export function cardBack() {
  return h("span", { class: "tcg-card back" }, h("span", { class: "tcg-card-body" }, emblem("seal")));
}

/** The card's own text, a sentence to a line. @param {Card} card */
export function cardText(card) {
  const sentences = (card.text ?? "").split(/(?<=\.) /).filter(Boolean);
  return h("div", { class: "tcg-text" },
    h("p", { class: "tcg-kind-line" }, pips(card.rarity), `${words(card.rarity)} · ${kindOf(card)}`),
    ...sentences.map((sentence) => h("p", {}, sentence)));
}
