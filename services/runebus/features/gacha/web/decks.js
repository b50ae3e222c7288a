// The player's decks, each with the server's verdict. `#/decks/new` and `#/decks/edit/NAME` open the builder.

/** @import { SavedDeck } from "../../wire.js" */

import { askFirst, button, h, refusalText, render, useStylesheet } from "../../helpers.js";
import { counted, heading } from "./controls.js";
import { addressOf, draftsOf, gameOf, keepDraft } from "./drafts.js";
import { RARITIES, cardArt } from "./faces.js";
import { gameTabs, withoutCards } from "./games.js";
import { Holdings } from "./holdings.js";
import { build, sizeOf } from "./builder.js";

await useStylesheet(new URL("decks.css", import.meta.url));

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const holdings = await Holdings.open(app), [mode, name] = holdings.params;
  if (!holdings.shop.game) render(root, withoutCards("Decks"));
  else if (mode) build(root, holdings, mode, name);
  else await list(root, holdings);
  return holdings.close;
}

/** @param {HTMLElement} root @param {Holdings} holdings */
async function list(root, holdings) {
  const page = h("div"), { actor } = holdings.app;

  /** @param {string} name */
  async function askToDelete(name) {
    if (!(await askFirst(`Delete “${name}”?`, "Its cards stay in your album.", "Delete the deck", { back: "Keep it" }))) return;
    keepDraft(actor, addressOf(holdings.otherGame, "edit", name), null);
    await holdings.send("album", { type: "delete_deck", name });
  }

  /** @param {import("./drafts.js").Draft} draft */
  function draftBox({ address, name, cards }) {
    return h("section", { class: "panel deck-box deck-draft" },
      h("h2", null, name || "A deck with no name"),
      h("p", null, `${counted(sizeOf(cards), "card")} `, h("span", { class: "badge gold" }, "Not saved")),
      h("a", { class: "button primary", href: address, dataset: { key: address } }, "Go on building"));
  }

  /** @param {SavedDeck} deck */
  function box({ name, cards, fault }) {
    const best = cards.map((entry) => holdings.card(entry.card)).sort((a, b) => RARITIES.indexOf(b.rarity) - RARITIES.indexOf(a.rarity)).slice(0, 3);
    const link = (/** @type {string} */ mode, /** @type {string} */ label) =>
      h("a", { class: "button", href: addressOf(holdings.otherGame, mode, name), dataset: { key: `${mode}:${name}` } }, label);
    return h("section", { class: "panel deck-box", "aria-label": name },
      h("div", { class: "deck-cover" }, best.map((card) => h("span", { dataset: { rarity: card.rarity } }, cardArt(card)))),
      h("h2", null, name),
      h("p", null, `${counted(sizeOf(cards), "card")} `, h("span", { class: `badge ${fault ? "bad" : "good"}` }, fault ? "Can't be played" : "Ready to play")),
      fault && h("p", { class: "deck-fault" }, refusalText(fault)),
      h("div", { class: "row" }, link("edit", "Edit"), link("copy", "Copy"), button(`delete:${name}`, "Delete", () => askToDelete(name))));
  }

  async function draw() {
    /** @type {SavedDeck[]} */
    const decks = await holdings.app.client.get("/v1/decks", { game: holdings.shop.game });
    render(page, heading("Decks", "Build a deck from your album, and take it into a match.", holdings.wallet), gameTabs(holdings, "decks"),
      !holdings.album.starter_taken && h("p", null, h("a", { href: holdings.address("shop") }, "The free starter pack"), " comes with a deck that is ready to play."),
      h("div", { class: "deck-boxes" }, draftsOf(actor).filter((draft) => gameOf(draft) === holdings.otherGame).map(draftBox), decks.map(box), h("a", { class: "deck-new", href: addressOf(holdings.otherGame, "new"), dataset: { key: "new" } }, "New deck")));
  }

  holdings.onChange = draw;
  render(root, page);
  await draw();
}
