// The table: four players, and the trick between them.

/** @import { Trick, View, Viewer } from "./types.js" */

import { h } from "../../helpers.js";
import { backs, face } from "./cards.js";
import { bidText } from "./scores.js";

const SIDES = ["south", "west", "north", "east"];

/** Everyone sees their own seat at the bottom. @param {number} seat @param {Viewer} viewer */
const sideOf = (seat, { own }) => SIDES[(seat - (own ?? 0) + 4) % 4];

/** @param {View} view @param {Viewer} viewer @param {readonly number[]} waiting */
export function players(view, viewer, waiting) {
  return view.bids.map((bid, seat) => {
    const taken = view.tricks.filter(({ winner }) => winner === seat).length;
    const back = viewer.brought[seat]?.card_back?.look;
    return h(
      "div",
      { class: ["spades-player", `spades-${sideOf(seat, viewer)}`, waiting.includes(seat) && "spades-to-move"] },
      // A player's own hand lies face up, so one card shows them the back that the others see.
      seat !== viewer.own ? backs(view.hands[seat].length, back) : back && backs(1, back),
      h(
        "p",
        null,
        h("bdi", null, viewer.nameOfSeat(seat)),
        h("small", null, bid === null ? "No bid yet" : [`Bid ${bidText(bid)} · took `, h("b", null, taken)]),
      ),
    );
  });
}

/**
 * The trick in play. Until the next card is led, the last one stays on the table.
 * @param {View} view @param {Viewer} viewer @param {string | undefined} fresh The card that has just been played.
 */
export function trick(view, viewer, fresh) {
  /** @type {Trick} */
  const { leader, cards, winner } = (!view.trick.length && view.tricks.at(-1)) || { ...view, cards: view.trick };
  const played = cards.map((card, place) => {
    const seat = (leader + place) % 4;
    const isBeaten = winner !== undefined && seat !== winner;
    const marks = [card === fresh && "spades-fresh", seat === winner && "spades-best", isBeaten && "spades-beaten"];
    const player = h("span", { class: "visually-hidden" }, viewer.nameOfSeat(seat));
    return h("li", { class: [`spades-${sideOf(seat, viewer)}`, ...marks] }, player, face(card));
  });
  return h("ol", { class: "spades-trick", "aria-label": winner === undefined ? "Trick" : "Last trick" }, played);
}
