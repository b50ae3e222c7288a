// The choice of a deck, for a game that is played with them.

import { field, h, recall, remember, render } from "../../helpers.js";

/** @param {HTMLElement} root @param {import("../../helpers.js").App} app @param {{mustBeOwned: boolean}} request */
export async function deckField(root, { client }, { mustBeOwned }) {
  /** @type {import("../../wire.js").SavedDeck[]} */
  const decks = await client.get("/v1/decks");
  const options = decks.map(({ name, fault }) =>
    h(
      "option",
      { value: name, disabled: !!fault, selected: !fault && name === recall("deck") },
      name,
      fault && ` (${fault.message})`,
    ),
  );
  /** @type {HTMLSelectElement} */
  const menu = h(
    "select",
    { required: mustBeOwned, onchange: () => remember("deck", menu.value) },
    options,
    !mustBeOwned && h("option", { value: "" }, "A ready-made deck"),
  );
  const advice = h(
    "p",
    null,
    "You need a deck of your own. ",
    h("a", { href: "#/shop" }, "Take your free starter pack"),
    ".",
  );
  render(root, mustBeOwned && !decks.length ? advice : field("Deck", menu));
}
