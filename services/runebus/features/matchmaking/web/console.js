// In the console: how long the queues make players wait.

/** @import * as Wire from "../../wire.js" */

import { number, panel, percent, table } from "../../console-helpers.js";
import { render } from "../../helpers.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  slots: { stats: (root, _, stats) => render(root, stats.queues.length > 0 && queues(stats.queues)) },
};

/** @param {Wire.Queue[]} figures */
function queues(figures) {
  const rows = figures.map(({ game, mode, matched, wait }) => {
    const waits = [wait?.median, wait?.p90].map((seconds) => (seconds === undefined ? "–" : `${number(seconds)} s`));
    return [game, mode, number(matched.of), percent(matched.rate), ...waits];
  });
  return panel("Queues", table(["Game", "Mode", "#Tickets", "#Matched", "#Median wait", "#90th percentile"], rows));
}
