// The choice of a deck, for a game that is played with them.

import { button, field, h, recall, remember, render } from "../../helpers.js";

/**
 * @param {HTMLElement} root @param {import("../../helpers.js").App} app
 * @param {{mustBeOwned: boolean, isFirstMatch?: boolean}} request
 */
export async function deckField(root, app, { mustBeOwned, isFirstMatch }) {
  const { client } = app;
  /** @type {import("../../wire.js").SavedDeck[]} */
  const decks = await client.get("/v1/decks");
  const hasPlayable = decks.some(({ fault }) => !fault);
  const mayTakeStarter = !hasPlayable && !(await client.get("/v1/streams/album")).view.starter_taken;

  /** @returns {Promise<void>} */
  async function takeStarter() {
    const { error } = await client.send("album", { type: "take_starter_pack" });
    if (error) throw new Error(error.message);
    app.toast("The free starter pack is yours, and its deck is ready.");
    await deckField(root, app, { mustBeOwned });
  }
  if (mayTakeStarter && isFirstMatch) return takeStarter();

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
    { onchange: () => remember("deck", menu.value) },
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
    mayTakeStarter ? button("starter", "Take the free starter pack", takeStarter) : h("a", { href: "#/decks" }, "Build a deck"),
  );
  render(root, (hasPlayable || !mustBeOwned) && field("Deck", menu), !hasPlayable && advice);
}
