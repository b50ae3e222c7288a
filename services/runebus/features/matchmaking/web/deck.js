// The slot `deck`, in which the service that keeps decks lets the player choose one.

import { fillSlot, h, hasSlot } from "../../helpers.js";

/**
 * Where players keep decks, a ladder lends none. A first match is played with the player's own.
 * @param {import("../../helpers.js").App} app @param {string} game
 * @param {{mustBeOwned?: boolean, isFirstMatch?: boolean}} [request]
 */
export async function deckChoice(app, game, { mustBeOwned = false, isFirstMatch = false } = {}) {
  const node = h("div", { class: "slot" });
  await fillSlot("deck", node, app, { game, mustBeOwned, isFirstMatch }).drawn;
  function read() {
    const deck = node.querySelector("select")?.value || undefined;
    if (!deck && mustBeOwned && hasSlot("deck")) throw new Error("You need a deck of your own that can be played.");
    return deck;
  }
  return { node, read };
}
