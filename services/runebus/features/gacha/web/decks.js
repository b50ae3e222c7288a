// The player's decks, each with the server's verdict. `#/decks/new` and `#/decks/edit/NAME` open the builder.

/** @import { SavedDeck } from "../../wire.js" */

import { button, h, render, useStylesheet } from "../../helpers.js";
import { RARITIES, cardArt } from "./faces.js";
import { Holdings, heading, openDialog } from "./holdings.js";
import { build, sizeOf } from "./builder.js";

await useStylesheet(new URL("decks.css", import.meta.url));

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const holdings = await Holdings.open(app), [mode, name] = app.params;
  if (mode) build(root, holdings, mode === "edit" ? name : "", name);
  else await list(root, holdings);
  return holdings.close;
}

/** @param {HTMLElement} root @param {Holdings} holdings */
async function list(root, holdings) {
  const page = h("div");

  /** @param {string} name */
  function askToDelete(name) {
    const dialog = openDialog(root, "", "Delete a deck"), keep = button("keep", "Keep it", () => dialog.close());
    const remove = () => (dialog.close(), holdings.send("album", { type: "delete_deck", name }));
    dialog.append(h("h2", null, `Delete “${name}”?`), h("p", null, "Its cards stay in your album."), h("div", { class: "row" }, button("delete", "Delete the deck", remove), keep));
    keep.focus();
  }

  /** @param {SavedDeck} deck */
  function box({ name, cards, fault }) {
    const best = cards.map((entry) => holdings.card(entry.card)).sort((a, b) => RARITIES.indexOf(b.rarity) - RARITIES.indexOf(a.rarity)).slice(0, 3);
    const link = (/** @type {string} */ mode, /** @type {string} */ label) =>
      h("a", { class: "button", href: `#/decks/${mode}/${encodeURIComponent(name)}`, dataset: { key: `${mode}:${name}` } }, label);
    return h("section", { class: "panel deck-box", "aria-label": name },
      h("div", { class: "deck-cover" }, best.map((card) => h("span", { dataset: { rarity: card.rarity } }, cardArt(card)))),
      h("h2", null, name),
      h("p", null, `${sizeOf(cards)} cards `, h("span", { class: `badge ${fault ? "bad" : "good"}` }, fault ? "Can't be played" : "Ready to play")),
      fault && h("p", { class: "deck-fault" }, fault.message),
      h("div", { class: "row" }, link("edit", "Edit"), link("copy", "Copy"), button(`delete:${name}`, "Delete", () => askToDelete(name))));
  }

  async function draw() {
    /** @type {SavedDeck[]} */
    const decks = await holdings.app.client.get("/v1/decks");
    render(page, heading("Decks", "Build a deck from your album, and take it into a match.", holdings.wallet),
      !holdings.album.starter_taken && h("p", null, h("a", { href: "#/shop" }, "The free starter pack"), " comes with a deck that is ready to play."),
      h("div", { class: "deck-boxes" }, decks.map(box), h("a", { class: "deck-new", href: "#/decks/new", dataset: { key: "new" } }, "New deck")));
  }

  holdings.onChange = draw;
  render(root, page);
  await draw();
}
