// The album: every card, and which of them the player has.

import { h, render } from "../../helpers.js";
import { cardFace, cardLabel } from "./faces.js";
import { cardFilters } from "./filters.js";
import { Holdings, heading } from "./holdings.js";
import { openWorkbench } from "./workbench.js";

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const holdings = await Holdings.open(app), filters = cardFilters(holdings, draw);
  const top = h("div"), count = h("p", { class: "muted", role: "status" }), grid = h("div", { class: "card-grid" });
  /** @type {ReturnType<typeof openWorkbench> | undefined} */
  let redrawWorkbench;

  /** @param {import("./holdings.js").Card} card */
  function tile(card) {
    const { copies } = holdings.owned(card.id), owning = copies ? `×${copies}` : "Not owned";
    const onclick = () => (redrawWorkbench = openWorkbench(root, holdings, card.id));
    return h("button", { class: ["card-tile", !copies && "missing"], dataset: { key: card.id }, "aria-label": `${cardLabel(card)}, ${owning}`, onclick },
      cardFace(card), h("span", { class: "badge" }, owning));
  }

  function draw() {
    const { album, shop, wallet, cards } = holdings, chosen = filters.chosen();
    const materials = Object.entries(shop.materials).map(([id, { name }]) => `${album.materials[id] ?? 0} × ${name}`);
    const found = album.cards.filter((each) => each.copies).length;
    render(top, heading("Album", [`${found} of ${cards.size} cards found`, ...materials].join(" · "), wallet));
    render(count, found || chosen.length
      ? `Showing ${chosen.length} card${chosen.length === 1 ? "" : "s"}.`
      : ["Your album is empty. ", h("a", { href: "#/shop" }, album.starter_taken ? "Visit the shop" : "Take the free starter pack"), "."]);
    render(grid, chosen.map(tile));
  }

  holdings.onChange = (events) => (draw(), redrawWorkbench?.(events));
  render(root, top, filters.element, count, grid);
  draw();
  return holdings.close;
}
