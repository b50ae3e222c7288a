// The choice of a deck, for a game that is played with them.

import { button, field, h, recall, remember, render } from "../../helpers.js";
import { addressFor } from "./games.js";

/**
 * @param {HTMLElement} root @param {import("../../helpers.js").App} app
 * @param {{game: string, mustBeOwned: boolean, isFirstMatch?: boolean}} request
 */
export async function deckField(root, app, { game, mustBeOwned, isFirstMatch }) {
  const { client } = app;
  /** @type {import("../../wire.js").Outline} */
  const { games } = await client.get("/v1/collections");
  if (!games.includes(game)) return render(root, mustBeOwned && h("p", { class: "obstacle" }, "You need a deck of your own, and the shop has no cards of this game."));
  /** @type {import("../../wire.js").SavedDeck[]} */
  const decks = await client.get("/v1/decks", { game });
  const hasPlayable = decks.some(({ fault }) => !fault);
  const mayTakeStarter = !hasPlayable && (await client.get("/v1/shop", { game })).starter_pack;
  const chosen = games.length > 1 ? `deck.${game}` : "deck", decksPage = games.length > 1 ? addressFor("decks", game) : "#/decks";

  /** @returns {Promise<void>} */
  async function takeStarter() {
    const { error } = await client.send("album", { type: "take_starter_pack", game });
    if (error) throw new Error(error.message);
    app.toast("The free starter pack is yours, and its deck is ready.");
    await deckField(root, app, { game, mustBeOwned });
  }
  if (mayTakeStarter && isFirstMatch) return takeStarter();

  const options = decks.map(({ name, fault }) =>
    h(
      "option",
      { value: name, disabled: !!fault, selected: !fault && name === recall(chosen) },
      name,
      fault && ` (${fault.message})`,
    ),
  );
  /** @type {HTMLSelectElement} */
  const menu = h(
    "select",
    { onchange: () => remember(chosen, menu.value) },
    options,
    !mustBeOwned && h("option", { value: "" }, "A ready-made deck"),
  );
  const faults = decks.map(({ name, fault }) => ` "${name}" can't be played: ${fault?.message}.`);
  const advice = h(
    "p",
    { class: mustBeOwned ? "obstacle" : "muted" },
    mustBeOwned ? "You need a deck of your own." : "You have no deck of your own to play.",
    faults,
    " ",
    mayTakeStarter ? button("starter", "Take the free starter pack", takeStarter) : h("a", { href: decksPage }, "Build a deck"),
  );
  render(root, (hasPlayable || !mustBeOwned) && field("Deck", menu), !hasPlayable && advice);
}
