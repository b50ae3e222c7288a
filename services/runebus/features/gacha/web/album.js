// The album: every card, and which of them the player has.

import { explain, h, render } from "../../helpers.js";
import { counted, heading, labelledFace } from "./controls.js";
import { cardLabel, cardText } from "./faces.js";
import { cardFilters } from "./filters.js";
import { gameTabs, withoutCards } from "./games.js";
import { Holdings } from "./holdings.js";
import { openWorkbench } from "./workbench.js";

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const holdings = await Holdings.open(app), filters = cardFilters(holdings, draw);
  if (!holdings.shop.game) return render(root, withoutCards("Album")), holdings.close;
  const top = h("div"), count = h("p", { class: "muted", role: "status" }), grid = h("div", { class: "card-grid" });
  /** @type {ReturnType<typeof openWorkbench> | undefined} */
  let redrawWorkbench;

  /** @param {import("./holdings.js").Card} card */
  function tile(card) {
    const { copies } = holdings.owned(card.id), owning = copies ? `×${copies}` : "Not owned";
    const onclick = () => (redrawWorkbench = openWorkbench(root, holdings, card.id));
    return explain(h("button", { class: ["card-tile", !copies && "missing"], dataset: { key: card.id }, onclick },
      labelledFace(card, `${cardLabel(card)}, `), h("span", { class: "badge" }, owning)), () => [h("h3", null, card.name), cardText(card)]);
  }

  function draw() {
    const { album, shop, wallet } = holdings, chosen = filters.chosen();
    const materials = Object.entries(shop.materials).map(([id, { name }]) => `${album.materials[id] ?? 0} × ${name}`);
    const found = album.cards.filter((each) => each.copies).length;
    render(top, heading("Album", [`${found} of ${holdings.collectable().length} cards found`, ...materials].join(" · "), wallet), gameTabs(holdings, "album"));
    render(count, found || chosen.length
      ? `Showing ${counted(chosen.length, "card")}. Choose one to read, improve or sell it.`
      : ["Your album is empty. ", h("a", { href: holdings.address("shop") }, album.starter_taken ? "Visit the shop" : "Take the free starter pack"), "."]);
    render(grid, chosen.map(tile));
  }

  holdings.onChange = (events) => (draw(), redrawWorkbench?.(events));
  render(root, top, filters.element, count, grid);
  draw();
  return holdings.close;
}
