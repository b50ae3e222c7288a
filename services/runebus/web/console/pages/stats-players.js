// On the Analytics page: who comes, how far they get, and who comes back.

/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { bars, chartGrid, columns, intervals, percent, tableChart } from "../charts.js";
import { figures, number, panel } from "../parts.js";

/** @type {Record<Wire.FunnelStep["step"], string>} */
const STEPS = { visited: "Visited", acted: "Acted", started: "Started a match", finished: "Finished a match" };

/** @param {Wire.Players} players */
export function playersPanel({ active, days, retention, cohorts }) {
  const returned = retention.map(
    ({ day, returned: { rate } }) => /** @type {[string, string]} */ ([`Back on day ${day}`, percent(rate)]),
  );
  return panel(
    "Players",
    figures([["Active", number(active)], ...returned]),
    columns("Active players by day", days, { Active: (day) => day.active, New: (day) => day.new }),
    cohortTable(cohorts),
    h("p", { class: "muted" }, "A cohort is the players who were first active on one day. A figure is the share of them who were active exactly so many days later, and it appears once that day is over."),
  );
}

/** @param {Wire.Cohort[]} cohorts */
function cohortTable(cohorts) {
  // The oldest has seen the most days go by.
  const days = cohorts[0]?.retention.map(({ day }) => day) ?? [];
  const rows = cohorts.toReversed().map(({ day, players, retention }) => [
    day,
    number(players),
    ...days.map((_, index) => {
      const { rate, count, of } = retention[index]?.returned ?? {};
      return rate == null ? "–" : h("span", { class: "chart-heat", vars: { share: rate }, title: `${count} of ${of}` }, percent(rate));
    }),
  ]);
  return tableChart("Retention by cohort", ["Cohort", "#Players", ...days.map((day) => `#Day ${day}`)], rows);
}

/** @param {number} seconds */
function roughly(seconds) {
  const [unit, size] = Object.entries({ day: 86_400, hour: 3600, minute: 60 }).find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  return Math.round(seconds / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

/** @param {Wire.Funnel} funnel */
export function funnelPanel({ steps, days }) {
  const title = "From first visit to first finished match";
  if (!days.length) return panel(title, h("p", { class: "muted" }, "Nobody came for the first time in this period."));
  const [visited, , , finished] = steps;
  return panel(
    title,
    figures([
      ["First visits", number(visited.reached.count)],
      ["Finished a match", percent(finished.reached.rate)],
      ["Median time to finish one", finished.median_seconds === null ? "–" : roughly(finished.median_seconds)],
    ]),
    chartGrid(
      bars("Visitors who reached each step", steps.map(({ step, reached }) => [STEPS[step], reached.count, `${percent(reached.rate)} of visitors`])),
      intervals(
        "Share of the step before",
        steps.slice(1).map(({ step, kept }) => ({ label: STEPS[step], rate: kept })),
      ),
    ),
    columns("First visits by day", days, {
      [STEPS.visited]: (day) => day.visited,
      [STEPS.finished]: (day) => day.finished,
      [STEPS.started]: (day) => day.started,
      [STEPS.acted]: (day) => day.acted,
    }),
    h("p", { class: "muted" }, "A first visit makes a guest's account. To act is to do more than look, such as to take a pack or join a queue. Matches with bots count. Forks don't, nor does a match that was aborted or that the player left."),
  );
}
