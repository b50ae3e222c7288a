// The choice of a deck, for a game that is played with them.

import { h } from "../../ui/dom.js";
import { field } from "../forms.js";
import { recall, remember } from "../memory.js";

/**
 * @param {import("../../client/runebus.js").RunebusClient} client
 * @param {boolean} mustBeOwned A ladder lends no deck.
 */
export async function deckField(client, mustBeOwned) {
  /** @type {import("../../client/types.js").SavedDeck[]} */
  const decks = await client.get("/v1/decks");
  const options = decks.map(({ name, fault }) =>
    h(
      "option",
      { value: name, disabled: !!fault, selected: !fault && name === recall("deck") },
      name,
      fault && ` (${fault.message})`,
    ),
  );
  const menu = h(
    "select",
    { required: mustBeOwned },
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
  return {
    node: mustBeOwned && !decks.length ? advice : field("Deck", menu),
    read() {
      remember("deck", menu.value);
      return menu.value || undefined;
    },
  };
}
