// The faces of the cards.

/** @import { Card } from "./types.js" */

import { backgroundOf, h, s } from "../../helpers.js";

/** Drawn, since a font may lack the suits or turn them into emoji. @type {Record<string, {name: string, path: string}>} */
const SUITS = {
  D: { name: "diamonds", path: "M10 0Q13 6 18 10Q13 14 10 20Q7 14 2 10Q7 6 10 0Z" },
  C: { name: "clubs", path: "M7 8A4.4 4.4 0 1 1 13 8A4.4 4.4 0 1 1 11 14Q11 18 14 20H6Q9 18 9 14A4.4 4.4 0 1 1 7 8Z" },
  H: { name: "hearts", path: "M10 19C7 14 1 11 1 6A4.6 4.6 0 0 1 10 5A4.6 4.6 0 0 1 19 6C19 11 13 14 10 19Z" },
  S: { name: "spades", path: "M10 0C13 5 19 8 19 12A4.2 4.2 0 0 1 11 14Q11 18 14 20H6Q9 18 9 14A4.2 4.2 0 0 1 1 12C1 8 7 5 10 0Z" },
};
/** @type {Record<string, string>} */
const RANK_NAMES = { T: "10", J: "Jack", Q: "Queen", K: "King", A: "Ace" };

/** @param {Card} card */
export const nameOfCard = ([rank, suit]) => `${RANK_NAMES[rank] ?? rank} of ${SUITS[suit].name}`;

/** @param {string} suit */
const pip = (suit) => s("svg", { viewBox: "0 0 20 20" }, s("path", { d: SUITS[suit].path }));

/** @param {Card} card */
export function face(card) {
  const [rank, suit] = card;
  return h(
    "span",
    { class: `spades-card spades-${SUITS[suit].name}`, role: "img", "aria-label": nameOfCard(card) },
    h("span", { class: "spades-index" }, rank === "T" ? "10" : rank, pip(suit)),
    pip(suit),
  );
}

/** @param {number} count @param {import("../../wire.js").Look | null} [look] That of the seat's own card back. */
export const backs = (count, look) =>
  h(
    "div",
    { class: "spades-backs", "aria-hidden": true, vars: { back: backgroundOf(look) } },
    Array.from({ length: count }, (_, place) => h("i", { vars: { turn: place - (count - 1) / 2 } })),
  );
