// The deck builder. It offers the copies that the player owns, and the server says whether the deck is legal.

/** @import { DeckEntry } from "../../wire.js" */
/** @import { Entry } from "./drafts.js" */
/** @import { Card, Holdings } from "./holdings.js" */

import { askFirst, button, explain, h, refusalText, render, words } from "../../helpers.js";
import { counted, heading, labelledFace } from "./controls.js";
import { addressOf, draftsOf, keepDraft } from "./drafts.js";
import { cardArt, cardLabel, cardText, kindName } from "./faces.js";
import { cardFilters } from "./filters.js";

// A run of quick changes is checked once.
const CHECK_MS = 250;

/** @param {DeckEntry[]} entries */
export const sizeOf = (entries) => entries.reduce((sum, entry) => sum + (entry.copies ?? 1), 0);

/** @param {DeckEntry[]} entries @returns {Map<number, Entry>} */
const byCard = (entries) => new Map(entries.map(({ card, copies = 1, choices }) => [card, { card, copies, choices: { ...choices } }]));

/** @param {string} name @param {Map<number, Entry>} deck */
const contents = (name, deck) => JSON.stringify([name, [...deck.values()].sort((a, b) => a.card - b.card)]);

/** @param {HTMLElement} root @param {Holdings} holdings @param {string} mode `new`, `edit` or `copy`. @param {string} [like] */
export function build(root, holdings, mode, like = "") {
  const { app, rules } = holdings, isSaved = (/** @type {string} */ name) => Object.hasOwn(holdings.album.decks, name);
  const savedAs = mode === "edit" ? like : "", address = addressOf(holdings.otherGame, mode, like);
  const start = isSaved(like) ? holdings.album.decks[like] : [], draft = draftsOf(app.actor).find((each) => each.address === address);
  const deck = byCard(draft?.cards ?? start), filters = cardFilters(holdings, draw, { ownedOnly: true });
  const name = h("input", { value: draft?.name ?? savedAs, required: true, maxlength: 40, autocomplete: "off", oninput: keep });
  const top = h("div"), grid = h("div", { class: "card-grid" }), rows = h("div", { class: "deck-rows" });
  const size = h("span", { class: "deck-size", role: "status" }), verdict = h("p", { class: "deck-verdict", role: "status" });
  const left = (/** @type {number} */ id) => holdings.owned(id).copies - (deck.get(id)?.copies ?? 0);
  const isChanged = () => contents(name.value, deck) !== contents(savedAs, byCard(start));
  let [checking, checks] = [0, 0];

  function keep() {
    keepDraft(app.actor, address, isChanged() ? { name: name.value, cards: [...deck.values()] } : null);
  }

  /** @param {string} text @param {boolean} isFault */
  function judge(text, isFault) {
    checks += 1;
    clearTimeout(checking);
    verdict.textContent = text;
    verdict.classList.toggle("deck-fault", isFault);
  }

  async function check() {
    const asked = checks, command = { type: "save_deck", name: savedAs || "A new deck", cards: [...deck.values()] };
    const fault = await holdings.quotes(command).then(([{ refusal }]) => refusal, (error) => error);
    if (asked === checks) judge(fault ? refusalText(fault) : "Ready to play.", !!fault);
  }

  function checkSoon() {
    checks += 1;
    clearTimeout(checking);
    checking = window.setTimeout(() => root.isConnected && check(), CHECK_MS);
  }

  /** @param {Card} card @param {number} step */
  function change(card, step) {
    if (step > 0 && left(card.id) <= 0) return;
    const choices = Object.fromEntries(Object.entries(card.choices ?? {}).map(([choice, options]) => [choice, options[0]]));
    const entry = deck.get(card.id) ?? { card: card.id, copies: 0, choices };
    entry.copies += step;
    if (entry.copies) deck.set(card.id, entry);
    else deck.delete(card.id);
    keep();
    checkSoon();
    draw();
  }

  /** @param {Event} event */
  async function save(event) {
    event.preventDefault();
    const refuse = (/** @type {string} */ message) => judge(`Not saved. ${message}`, true);
    // The album tidies a name, so one that only seems new would replace the deck that has it.
    const bare = (/** @type {string} */ text) => text.normalize().replace(/\p{DI}/gu, "").replace(/[\s\u2800]+/g, " ").trim();
    const title = [savedAs, ...Object.keys(holdings.album.decks)].find((each) => each && bare(each) === bare(name.value)) ?? name.value.trim();
    if (title !== savedAs && isSaved(title)) return refuse(`You already have a deck called “${title}”.`);
    if (!(await holdings.send("album", { type: "save_deck", name: title, cards: [...deck.values()] }, refuse))) return;
    keepDraft(app.actor, address, null);
    if (title !== savedAs && isSaved(savedAs)) await holdings.send("album", { type: "delete_deck", name: savedAs });
    app.toast(`“${title}” is saved.`);
    app.navigate(holdings.address("decks"));
  }

  async function cancel() {
    if (isChanged() && !(await askFirst("Discard your changes?", "They haven't been saved.", "Discard them", { back: "Keep building" }))) return;
    keepDraft(app.actor, address, null);
    app.navigate(holdings.address("decks"));
  }

  /** @param {Card} card */
  const whySpent = (card) => left(card.id) <= 0 && `The deck already has every ${card.name} that you own.`;

  /** @param {Card} card */
  const reading = (card) => () => [h("h3", null, card.name), cardText(card), whySpent(card) && h("p", { class: "ink-yellow" }, whySpent(card))];

  /** @param {Card} card */
  function tile(card) {
    const isSpent = left(card.id) <= 0, using = `${deck.get(card.id)?.copies ?? 0} of ${holdings.owned(card.id).copies} used`;
    const props = { class: ["card-tile", isSpent && "missing"], dataset: { key: card.id }, "aria-disabled": isSpent };
    return explain(h("button", { ...props, onclick: () => change(card, 1) },
      labelledFace(card, `Add ${cardLabel(card)}, `), h("span", { class: ["badge", deck.has(card.id) && "gold"] }, using)), reading(card));
  }

  /** @param {Entry} entry */
  function row(entry) {
    const card = holdings.card(entry.card);
    /** @param {number} step @param {string} sign @param {string} label */
    function stepper(step, sign, label) {
      const why = step > 0 && whySpent(card);
      const props = { type: "button", class: "button", dataset: { key: `${card.id}${sign}`, repeats: "" }, "aria-label": `${label} ${card.name}`, "aria-disabled": !!why };
      return explain(h("button", { ...props, onclick: () => change(card, step) }, sign), why);
    }
    const choosers = Object.entries(card.choices ?? {}).map(([choice, options]) => {
      const onchange = () => ((entry.choices[choice] = select.value), keep(), checkSoon());
      /** @type {HTMLSelectElement} */
      const select = h("select", { dataset: { key: `${card.id}:${choice}` }, onchange },
        options.map((value) => h("option", { value, selected: value === entry.choices[choice] }, words(value))));
      entry.choices[choice] = select.value;
      return h("label", { class: "field" }, `${words(choice)} attack`, select);
    });
    return h("div", { class: "deck-row", dataset: { rarity: card.rarity } },
      cardArt(card), explain(h("span", { dataset: { key: `${card.id}:name` } }, card.name, h("small", { class: "muted" }, kindName(card.category))), reading(card)),
      stepper(-1, "−", "One fewer"), h("b", null, entry.copies), stepper(1, "+", "One more"),
      choosers.length > 0 && h("div", { class: "deck-choices" }, choosers));
  }

  function draw() {
    const entries = [...deck.values()], chosen = filters.chosen();
    const order = (/** @type {DeckEntry} */ { card }) => `${holdings.card(card).category} ${holdings.card(card).name}`;
    const limits = rules.min_deck ? `A deck has ${rules.min_deck} to ${rules.max_deck} cards. ` : "";
    const nothing = holdings.album.cards.length ? "None of your cards fits." : ["You have no cards yet. ", h("a", { href: holdings.address("shop") }, "Visit the shop"), "."];
    render(top, heading(savedAs ? "Edit a deck" : "New deck", `${limits}Choose a card to add it, or point at it or hold it to read it.`, holdings.wallet));
    render(size, counted(sizeOf(entries), "card"));
    render(grid, chosen.length ? chosen.map(tile) : h("p", { class: "muted" }, nothing));
    render(rows, entries.length ? entries.sort((a, b) => order(a).localeCompare(order(b))).map(row) : h("p", { class: "muted" }, "No cards yet."));
  }

  // A narrow screen shows either the deck or the cards to add.
  const flip = button("flip", "Show deck", () => {
    flip.textContent = builder.classList.toggle("shows-deck") ? "Add cards" : "Show deck";
    scrollTo(0, 0);
  });
  /** @type {HTMLElement} */
  const builder = h("div", { class: "deck-builder" },
    h("form", { class: "panel deck-list", onsubmit: save },
      h("div", { class: "deck-naming" }, h("label", { class: "field" }, "Deck name", name), button("cancel", "Cancel", cancel)),
      h("div", { class: "deck-bar" }, h("div", { class: "row" }, size, flip, h("button", { class: "button primary" }, "Save deck")), verdict),
      rows),
    h("div", { class: "deck-pool" }, filters.element, grid));
  render(root, top, builder);
  holdings.onChange = () => (draw(), checkSoon());
  draw();
  check();
  if (draft) app.toast("Your unsaved changes are back.");
}
