// In the console: a player's pulls, and how the rates compare with the odds.

/** @import * as Wire from "../../wire.js" */
/** @import { Visit } from "../../console-helpers.js" */

import { badge, chartGrid, foldedJson, intervals, number, pagedTable, panel, percent } from "../../console-helpers.js";
import { h, render, useStylesheet, words } from "../../helpers.js";

await useStylesheet(new URL("console.css", import.meta.url));

/** @type {import("../../console-helpers.js").Console} */
export default {
  slots: {
    player: async (root, { client }, actor) => render(root, panel("Pulls", await pullTable(client, actor))),
    stats: (root, _, stats) => render(root, pullRates(stats.pulls)),
  },
};

/** @param {Visit["client"]} client @param {string} actor */
function pullTable(client, actor) {
  /** @type {Map<number, string> | undefined} */
  let names;
  return pagedTable(
    ["#Pull", "Banner", "#Price", "Cards", "Proof"],
    "This player has pulled nothing.",
    async (before) => {
      /** @type {Wire.PullPage} */
      const { pulls, next } = await client.get(`/v1/operator/players/${encodeURIComponent(actor)}/pulls`, {
        before,
        limit: 10,
      });
      if (pulls.length)
        names ??= new Map((await client.get("/v1/cards")).map((/** @type {Wire.Card} */ card) => [card.id, card.name]));
      const rows = pulls.map((pull) => {
        const { banner, price, cards, seed } = pull.receipt;
        const drawn = cards.map(({ card, rarity }) =>
          h("li", null, names?.get(card) ?? `Card ${card}`, " ", badge(rarity)),
        );
        const proof =
          seed === null
            ? badge("seed still secret")
            : badge(pull.unproven ?? "verified", pull.unproven ? "bad" : "good");
        return [
          pull.number,
          banner,
          number(price),
          h("ul", { class: "console-cards" }, drawn),
          [proof, foldedJson("Receipt", pull.receipt)],
        ];
      });
      return { rows, next };
    },
  );
}

/** @param {Wire.PullRate[]} rates */
function pullRates(rates) {
  const charts = [...new Set(rates.map((rate) => rate.banner))].map((banner) => {
    const rows = rates
      .filter((rate) => rate.banner === banner)
      .map(({ rarity, observed, expected_rate }) => ({
        label: words(rarity),
        rate: observed,
        mark: expected_rate,
        most: Math.min(1.25 * Math.max(observed.high, expected_rate), 1),
        note: `odds ${percent(expected_rate)}`,
      }));
    return intervals(
      `${words(banner)}: ${number(rates.find((rate) => rate.banner === banner)?.observed.of ?? 0)} cards`,
      rows,
    );
  });
  const note = rates.length
    ? "The upright line is the odds, with each player's pity allowed for. Each row has its own scale."
    : "Nothing yet.";
  return panel("Pull rates against the odds", h("p", { class: "muted" }, note), chartGrid(charts));
}
