// The deck builder. It offers the copies that the player owns, and the server says whether the deck is legal.

/** @import { DeckEntry } from "../../wire.js" */
/** @import { Card, Holdings } from "./holdings.js" */

import { h, render, words } from "../../helpers.js";
import { cardArt, cardFace, cardLabel, cardText, kindName } from "./faces.js";
import { cardFilters } from "./filters.js";
import { heading } from "./holdings.js";

/** @param {DeckEntry[]} entries */
export const sizeOf = (entries) => entries.reduce((sum, entry) => sum + (entry.copies ?? 1), 0);

/** @param {HTMLElement} root @param {Holdings} holdings @param {string} savedAs Empty for a new deck. @param {string} [like] */
export function build(root, holdings, savedAs, like = "") {
  const { app, rules } = holdings, isSaved = (/** @type {string} */ name) => Object.hasOwn(holdings.album.decks, name);
  const start = isSaved(like) ? holdings.album.decks[like] : [];
  const deck = new Map(start.map(({ card, copies = 1, choices }) => [card, { card, copies, choices: { ...choices } }]));
  const filters = cardFilters(holdings, draw, { ownedOnly: true });
  const name = h("input", { value: savedAs, required: true, maxlength: 40, autocomplete: "off" });
  const top = h("div"), grid = h("div", { class: "card-grid" }), rows = h("div", { class: "deck-rows" });
  const size = h("span", { role: "status" }), verdict = h("p", { class: "deck-fault", role: "alert" }), reading = h("div", { class: "deck-reading" });
  const left = (/** @type {number} */ id) => holdings.owned(id).copies - (deck.get(id)?.copies ?? 0);

  /** @param {Card} card @param {number} step */
  function change(card, step) {
    if (step > 0 && left(card.id) <= 0) return;
    const choices = Object.fromEntries(Object.entries(card.choices ?? {}).map(([choice, options]) => [choice, options[0]]));
    const entry = deck.get(card.id) ?? { card: card.id, copies: 0, choices };
    entry.copies += step;
    if (entry.copies) deck.set(card.id, entry);
    else deck.delete(card.id);
    verdict.textContent = "";
    draw();
  }

  /** @param {Event} event */
  async function save(event) {
    event.preventDefault();
    const refuse = (/** @type {string} */ message) => void (verdict.textContent = `Not saved. ${message}.`);
    // The album tidies a name, so one that only seems new would replace the deck that has it.
    const bare = (/** @type {string} */ text) => text.normalize().replace(/\p{DI}/gu, "").replace(/[\s\u2800]+/g, " ").trim();
    const title = [savedAs, ...Object.keys(holdings.album.decks)].find((each) => each && bare(each) === bare(name.value)) ?? name.value.trim();
    if (title !== savedAs && isSaved(title)) return refuse(`You already have a deck called “${title}”`);
    if (!(await holdings.send("album", { type: "save_deck", name: title, cards: [...deck.values()] }, refuse))) return;
    if (title !== savedAs && isSaved(savedAs)) await holdings.send("album", { type: "delete_deck", name: savedAs });
    app.toast(`“${title}” is saved.`);
    app.navigate("#/decks");
  }

  /** @param {Card} card */
  function reads(card) {
    const read = () => render(reading, h("h3", null, card.name), cardText(card));
    return { onpointerenter: read, onfocusin: read };
  }

  /** @param {Card} card */
  function tile(card) {
    const isSpent = left(card.id) <= 0, using = `${deck.get(card.id)?.copies ?? 0} of ${holdings.owned(card.id).copies} used`;
    return h("button", { class: ["card-tile", isSpent && "missing"], dataset: { key: card.id }, "aria-label": `Add ${cardLabel(card)}, ${using}`, "aria-disabled": isSpent, onclick: () => change(card, 1), ...reads(card) },
      cardFace(card), h("span", { class: ["badge", deck.has(card.id) && "gold"] }, using));
  }

  /** @param {{card: number, copies: number, choices: Record<string, string>}} entry */
  function row(entry) {
    const card = holdings.card(entry.card);
    const stepper = (/** @type {number} */ step, /** @type {string} */ sign, /** @type {string} */ label) =>
      h("button", { type: "button", class: "button", dataset: { key: `${card.id}${sign}` }, "aria-label": `${label} ${card.name}`, "aria-disabled": step > 0 && left(card.id) <= 0, onclick: () => change(card, step) }, sign);
    const choosers = Object.entries(card.choices ?? {}).map(([choice, options]) => {
      const select = h("select", { dataset: { key: `${card.id}:${choice}` }, onchange: () => (entry.choices[choice] = select.value) },
        options.map((value) => h("option", { value, selected: value === entry.choices[choice] }, words(value))));
      entry.choices[choice] = select.value;
      return h("label", { class: "field" }, `${words(choice)} attack`, select);
    });
    return h("div", { class: "deck-row", dataset: { rarity: card.rarity }, ...reads(card) },
      cardArt(card), h("span", null, card.name, h("small", { class: "muted" }, kindName(card.category))),
      stepper(-1, "−", "One fewer"), h("b", null, entry.copies), stepper(1, "+", "One more"),
      choosers.length > 0 && h("div", { class: "deck-choices" }, choosers));
  }

  function draw() {
    const entries = [...deck.values()], chosen = filters.chosen();
    const order = (/** @type {DeckEntry} */ { card }) => `${holdings.card(card).category} ${holdings.card(card).name}`;
    const limits = rules.min_deck ? `A deck has ${rules.min_deck} to ${rules.max_deck} cards, and no more than ${rules.max_copies} of any. ` : "";
    render(top, heading(savedAs ? "Edit a deck" : "New deck", `${limits}Choose a card to add it.`, holdings.wallet));
    render(size, `${sizeOf(entries)} card${sizeOf(entries) === 1 ? "" : "s"}`);
    render(grid, chosen.length ? chosen.map(tile) : h("p", { class: "muted" }, "None of your cards fits."));
    render(rows, entries.length ? entries.sort((a, b) => order(a).localeCompare(order(b))).map(row) : h("p", { class: "muted" }, "No cards yet."));
  }

  render(root, top, h("div", { class: "deck-builder" },
    h("form", { class: "panel deck-list", onsubmit: save },
      h("label", { class: "field" }, "Deck name", name),
      h("div", { class: "row" }, size, h("a", { class: "button", href: "#/decks" }, "Cancel"), h("button", { class: "button primary" }, "Save deck")),
      verdict, rows, reading),
    h("div", { class: "deck-pool" }, filters.element, grid)));
  holdings.onChange = draw;
  draw();
}
