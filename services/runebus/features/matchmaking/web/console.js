// In the console: how long the queues make players wait.

/** @import * as Wire from "../../wire.js" */

import { number, panel, percent, table } from "../../console-helpers.js";
import { render, titleOf, words } from "../../helpers.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  slots: { stats: (root, _, stats) => render(root, stats.queues.length > 0 && queues(stats.queues)) },
};

/** @param {Wire.Queue[]} figures */
function queues(figures) {
  const rows = figures.map(({ game, mode, seats, currency, fee, matched, wait }) => {
    const waits = [wait?.median, wait?.p90].map((seconds) => (seconds === undefined ? "–" : number(seconds)));
    return [titleOf(game), words(mode), seats, currency ? `${number(fee)} ${words(currency).toLowerCase()}` : "Free", number(matched.of), percent(matched.rate), ...waits];
  });
  const headings = ["Game", "Mode", "#Seats", "Entry fee", "#Tickets", "#Matched", "#Median wait (s)", "#90th percentile (s)"];
  return panel("Queues", table(headings, rows));
}
