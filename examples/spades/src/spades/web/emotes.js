// A few words that a player may say at any time.

/** @import { Table } from "../../helpers.js" */
/** @import { Viewer } from "./types.js" */

import { h } from "../../helpers.js";
import { sideOf } from "./felt.js";

const SHOWN_MS = 3000;
/** @type {Record<string, string>} */
const EMOTES = { good_luck: "Good luck!", well_played: "Well played!", oops: "Oops!", thanks: "Thanks!" };

/** @param {Table} table */
export function emoteButtons(table) {
  const buttons = Object.entries(EMOTES).map(([emote, text]) =>
    h("button", { class: "button", onclick: () => table.send({ type: "emote", emote }) }, text),
  );
  return h("div", { class: "spades-emotes", role: "group", "aria-label": "Say" }, buttons);
}

/** @param {HTMLElement} root @param {number} seat @param {string} emote @param {Viewer} viewer */
export function showEmote(root, seat, emote, viewer) {
  const side = `spades-${sideOf(seat, viewer)}`;
  const bubble = h("p", { class: side }, EMOTES[emote]);
  root.querySelector(`.${side}`)?.remove();
  root.append(bubble);
  setTimeout(() => bubble.remove(), SHOWN_MS);
}
