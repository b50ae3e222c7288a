// In the console: a player's pulls, and how the rates compare with the odds.

/** @import * as Wire from "../../wire.js" */
/** @import { Visit } from "../../console-helpers.js" */

import { badge, chartGrid, figures, foldedJson, intervals, number, pagedTable, panel, percent, table, traceLink, when } from "../../console-helpers.js";
import { h, render, useStylesheet, words } from "../../helpers.js";

await useStylesheet(new URL("console.css", import.meta.url));

/** @type {import("../../console-helpers.js").Console} */
export default {
  slots: {
    playerSummary: showAlbum,
    player: showPulls,
    stats: (root, _, stats) => render(root, pullRates(stats.pulls)),
  },
};

/** @param {HTMLElement} root @param {Visit} visit @param {string} actor */
async function showAlbum(root, { client }, actor) {
  const { view } = await client.get(`/v1/streams/${actor.replace(/^player\./, "album.")}`);
  /** @type {{copies: number}[]} */
  const cards = [view, ...Object.values(view.other_games)].flatMap((each) => each.cards).filter(({ copies }) => copies);
  const sum = (/** @type {number[]} */ counts) => number(counts.reduce((total, count) => total + count, 0));
  const counts = figures([
    ["Different", number(cards.length)],
    ["Copies", sum(cards.map(({ copies }) => copies))],
    ["Unopened packs", sum(Object.values(view.packs))],
  ]);
  render(root, panel("Cards", counts));
}

/** @param {HTMLElement} root @param {Visit} visit @param {string} actor */
async function showPulls(root, { client }, actor) {
  const orderLink = (/** @type {string} */ order) => traceLink(client, order, h("code", null, order));
  /** @type {readonly Wire.OpenOrder[]} */
  let open = [];
  const pulled = await pagedTable(
    ["#Pull", "When, and its order", "Banner", "#Price", "Drawn", "Proof"],
    "This player has pulled nothing.",
    async (before) => {
      /** @type {Wire.PullPage} */
      const { pulls, next, open_orders = [] } = await client.get(`/v1/operator/players/${actor}/pulls`, { before, limit: 10 });
      open = open_orders;
      const rows = pulls.map((pull) => {
        const { banner, cards, items = [], seed } = pull.receipt;
        const rarities = cards.map(({ rarity }) => rarity);
        for (const item of items) rarities.splice(item.number, 0, item.rarity);
        const drawn = pull.names.map((name, index) => h("li", null, name, " ", badge(rarities[index])));
        const proof =
          seed === null
            ? badge("seed still secret")
            : badge(pull.unproven ?? "verified", pull.unproven ? "bad" : "good");
        return [
          pull.number,
          [when(pull.at), h("div", null, orderLink(pull.receipt.order))],
          words(banner),
          pull.cost,
          h("ul", { class: "console-cards" }, drawn),
          [proof, foldedJson("Receipt", pull.receipt)],
        ];
      });
      return { rows, next };
    },
  );
  const waiting = open.map(({ order, at, what, cost }) => [what, cost, when(at), orderLink(order)]);
  render(root, waiting.length > 0 && panel("Open orders of the shop", table(["For", "#Price", "Waiting since", "Order"], waiting)), panel("Pulls", pulled));
}

/** @param {Wire.PullRate[]} rates */
function pullRates(rates) {
  const setOf = (/** @type {Wire.PullRate} */ { banner, odds_set }) => `${banner} ${odds_set}`;
  const charts = [...new Set(rates.map(setOf))].map((key) => {
    const set = rates.filter((rate) => setOf(rate) === key);
    const rows = set.map(({ rarity, observed, expected_rate }) => ({
      label: words(rarity),
      rate: observed,
      mark: expected_rate,
      most: Math.min(1.25 * Math.max(observed.high, expected_rate), 1),
      note: `odds ${percent(expected_rate)}`,
    }));
    const [{ banner, odds_set, first_at, last_at, observed }] = set;
    const count = Math.max(...rates.map((rate) => (rate.banner === banner ? rate.odds_set : 0)));
    const which = count > 1 ? `, odds ${odds_set} of ${count} (${when(first_at)} to ${when(last_at)})` : "";
    return intervals(`${words(banner)}${which}: ${number(observed.of)} drawn`, rows);
  });
  const note = rates.length
    ? "The upright line is the odds, with each player's pity allowed for. Each row has its own scale."
    : "Nothing yet.";
  return panel("Pull rates against the odds", h("p", { class: "muted" }, note), chartGrid(charts));
}
