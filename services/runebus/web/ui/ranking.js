// A leaderboard's table, and the buttons that turn its pages.

import { h } from "./dom.js";
import { button } from "./forms.js";
import { nameFrom } from "./names.js";
import { number } from "./text.js";

/**
 * @param {{rank: number, player: string, score: number}[]} places
 * @param {Record<string, string | null>} names @param {string} actor Whose row is marked.
 * @param {string} heading The scores'.
 */
export function rankingTable(places, names, actor, heading) {
  const rows = places.map(({ rank, player, score }) =>
    h("tr", { class: player === actor && "own" },
      h("td", null, h("span", { class: "rank", dataset: { rank } }, number(rank))),
      h("td", null, h("bdi", null, nameFrom(names, player)), " ", player === actor && h("span", { class: "badge gold" }, "You")),
      h("td", { class: "number" }, number(score))));
  const head = h("tr", null, h("th", null, "Rank"), h("th", null, "Player"), h("th", { class: "number" }, heading));
  return h("table", { class: "table ranking" }, h("thead", null, head), h("tbody", null, rows));
}

/** @param {number} offset @param {number} size A page's. @param {number} players @param {(offset: number) => unknown} turnTo */
export function rankingPager(offset, size, players, turnTo) {
  return players > size && h("div", { class: "row ranking-pager" },
    button("Higher", "Higher", () => turnTo(Math.max(offset - size, 0)), { disabled: offset <= 0 }),
    button("Lower", "Lower", () => turnTo(offset + size), { disabled: offset + size >= players }));
}
