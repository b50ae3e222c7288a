// A pack bursts, and its cards turn over one by one. A rare one glows, and makes you wait.

/** @import { Card } from "./holdings.js" */

import { button, h, pause, prefersStillness, render } from "../../helpers.js";
import { openDialog } from "./controls.js";
import { cardBack, cardFace, cardLabel, cardText, emblem, RARITIES } from "./faces.js";

const BURST_MS = 1300;

/** @param {HTMLElement} root @param {string} title @param {Card[]} cards @param {Set<number>} known What was owned before. */
export async function openPack(root, title, cards, known) {
  const dialog = openDialog(root, "opening", title), rank = (/** @type {Card} */ card) => RARITIES.indexOf(card.rarity);
  const isNew = cards.map((card, index) => !known.has(card.id) && cards.findIndex((each) => each.id === card.id) === index);
  const reading = h("div", { class: "opening-text", role: "status" });
  const labels = cards.map(() => h("span", { class: "visually-hidden" }, "A card, face down"));
  const seats = cards.map((card, index) =>
    h("button", { class: "opening-card", dataset: { rarity: card.rarity }, vars: { nth: Math.min(index, 12) }, onclick: () => read(index) },
      labels[index], h("span", { class: "opening-turner", "aria-hidden": true }, cardBack(), cardFace(card)), h("span", { class: ["badge", isNew[index] && "gold"] }, isNew[index] ? "New" : "Duplicate")));
  const best = cards.reduce((a, b) => (rank(b) > rank(a) ? b : a));
  const table = h("div", { class: ["opening-cards", cards.length > 5 && "many"] },
    h("div", { class: "opening-pack", dataset: { rarity: best.rarity } }, h("i"), h("div", null, emblem("tree"), title)));
  let isOver = false;
  const onward = button("onward", "Reveal all", () => (isOver ? dialog.close() : finish()), { primary: true });

  /** @param {number} index */
  function turn(index) {
    seats[index].classList.remove("stirring");
    seats[index].classList.add("turned");
    labels[index].textContent = `${cardLabel(cards[index])}, `;
  }

  /** @param {number} index */
  function read(index) {
    turn(index);
    render(reading, h("h3", null, cards[index].name), cardText(cards[index]));
  }

  function finish() {
    isOver = true;
    if (!seats[0].isConnected) render(table, seats);
    seats.forEach((_, index) => turn(index));
    render(reading, h("p", null, `${cards.length} cards, ${isNew.filter(Boolean).length} of them new. The rarest is ${best.name} (${best.rarity}). Choose one to read it.`));
    onward.textContent = "Done";
  }

  dialog.append(h("h2", null, title), table,
    h("footer", null, reading, h("div", { class: "row" }, onward, h("a", { class: "button", href: "#/decks" }, "Go to your decks"))));
  onward.focus();
  if (prefersStillness()) return finish();
  await pause(BURST_MS);
  if (!isOver) render(table, seats);
  await pause(600);
  for (const [index, card] of cards.entries()) {
    if (isOver || !dialog.open) return;
    seats[index].scrollIntoView({ block: "nearest" });
    if (rank(card) > 2 && !seats[index].classList.contains("turned")) {
      seats[index].classList.add("stirring");
      await pause(rank(card) * 280);
    }
    turn(index);
    await pause(cards.length > 5 ? 130 : 480);
  }
  if (!isOver) finish();
}
