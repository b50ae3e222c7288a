// A pack bursts, and its cards turn over one by one. A rare one glows, and makes you wait.

/** @import { Prize } from "./prizes.js" */

import { button, h, pause, prefersStillness, render } from "../../helpers.js";
import { counted, openDialog } from "./controls.js";
import { cardBack, emblem } from "./faces.js";

const BURST_MS = 1300;

/**
 * @param {HTMLElement} root @param {string} title @param {Prize[]} cards Items turn over as cards do.
 * @param {Set<number>} known The cards that were owned before. @param {string} decksPage
 */
export async function openPack(root, title, cards, known, decksPage) {
  const dialog = openDialog(root, "opening", title), rank = (/** @type {Prize} */ card) => card.rank;
  const items = cards.filter(({ card }) => card === undefined).length;
  const isNew = cards.map(({ card }, index) => card !== undefined && !known.has(card) && cards.findIndex((each) => each.card === card) === index);
  const reading = h("div", { class: "opening-text", role: "status" });
  const labels = cards.map(() => h("span", { class: "visually-hidden" }, "A card, face down"));
  const seats = cards.map((card, index) =>
    h("button", { class: "opening-card", dataset: { rarity: card.rarity }, vars: { nth: Math.min(index, 12) }, onclick: () => read(index) },
      labels[index], h("span", { class: "opening-turner", "aria-hidden": true }, cardBack(), card.face()), h("span", { class: ["badge", isNew[index] && "gold"] }, isNew[index] ? "New" : card.card === undefined ? "Item" : "Duplicate")));
  const best = cards.reduce((a, b) => (rank(b) > rank(a) ? b : a));
  const table = h("div", { class: ["opening-cards", cards.length > 5 && "many"] },
    h("div", { class: "opening-pack", dataset: { rarity: best.rarity } }, h("i"), h("div", null, emblem("tree"), title)));
  let isOver = false;
  const onward = button("onward", "Reveal all", () => (isOver ? dialog.close() : finish()), { primary: true });

  /** @param {number} index */
  function turn(index) {
    seats[index].classList.remove("stirring");
    seats[index].classList.add("turned");
    labels[index].textContent = `${cards[index].label}, `;
  }

  /** @param {number} index */
  function read(index) {
    turn(index);
    render(reading, h("h3", null, cards[index].name), cards[index].text());
  }

  function finish() {
    isOver = true;
    if (!seats[0].isConnected) render(table, seats);
    seats.forEach((_, index) => turn(index));
    const haul = [items > 0 && counted(items, "item"), items < cards.length && `${counted(cards.length - items, "card")}, ${isNew.filter(Boolean).length} of them new`];
    render(reading, h("p", null, `${haul.filter(Boolean).join(" and ")}. The rarest is ${best.name} (${best.rarity}). Choose one to read it.`));
    onward.textContent = "Done";
  }

  dialog.append(h("h2", null, title), table,
    h("footer", null, reading, h("div", { class: "row" }, onward, items < cards.length && h("a", { class: "button", href: decksPage }, "Go to your decks"))));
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
