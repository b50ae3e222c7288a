// The slot `deck`, in which the service that keeps decks lets the player choose one.

import { fillSlot, h } from "../../helpers.js";

/** @param {import("../../helpers.js").App} app @param {boolean} mustBeOwned Where players keep decks, a ladder lends none. */
export async function deckChoice(app, mustBeOwned) {
  const node = h("div", { class: "slot" });
  await fillSlot("deck", node, app, { mustBeOwned }).drawn;
  return { node, read: () => node.querySelector("select")?.value || undefined };
}
