// What a player acts with: the bids and their own cards. The server's list of moves says which are allowed.

/** @import { Update } from "../../wire.js" */
/** @import { Table } from "../../helpers.js" */
/** @import { Card } from "./types.js" */
/** @typedef {NonNullable<Update["moves"]>} Moves */

import { explain, h } from "../../helpers.js";
import { face } from "./cards.js";

/** @param {Moves} moves @param {Table} table */
export function bids(moves, table) {
  const buttons = moves
    .filter(({ type }) => type === "bid")
    .map((move) => {
      const props = { class: "button", dataset: { key: `bid-${move.tricks}` }, onclick: () => table.send(move) };
      const bid = h("button", props, move.tricks || "Nil");
      return move.tricks ? bid : explain(bid, table.cautionFor(move) ?? "A promise to take no trick at all.");
    });
  return buttons.length > 0 && h("div", { class: "spades-bids", role: "group", "aria-label": "Your bid" }, buttons);
}

/** @param {Card[]} cards @param {Moves} moves @param {Table} table */
export function hand(cards, moves, table) {
  const playable = moves.flatMap((move) => move.card ?? []);
  const buttons = cards.map((card) => {
    const isLegal = playable.includes(card);
    const move = { type: "play_card", card };
    const props = {
      class: playable.length > 0 && !isLegal && "spades-barred",
      disabled: table.readOnly,
      "aria-disabled": !isLegal,
      tabindex: isLegal ? 0 : -1,
      dataset: { key: card },
      onclick: () => isLegal && table.send(move),
    };
    return explain(h("button", props, face(card)), () => !isLegal && table.whyNot(move));
  });
  return h("div", { class: "spades-hand", role: "group", "aria-label": "Your hand" }, buttons);
}

/** The left and right arrows go round the allowed moves. @param {HTMLElement} root @param {KeyboardEvent} event */
export function moveFocus(root, event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  const allowed = [...root.querySelectorAll("button")].filter((button) => button.tabIndex === 0);
  const place = allowed.findIndex((button) => button === document.activeElement);
  allowed.at(place < 0 ? Math.min(step, 0) : (place + step) % allowed.length)?.focus();
  event.preventDefault();
}
