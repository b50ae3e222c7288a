/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { fillSlot } from "../../ui/extensions.js";
import { words } from "../../ui/text.js";
import { bars, chartGrid, columns, intervals, percent } from "../charts.js";
import { field, figures, number, panel, searchForm, textInput, when } from "../parts.js";
import { gameChoice } from "./matches.js";

/** @type {import("../parts.js").Page} */
export async function statsPage(root, visit) {
  const { client, query } = visit;
  const [game, mode, since, bots, forks] = ["game", "mode", "since", "bots", "forks"].map(
    (name) => query.get(name) || null,
  );
  /** @param {string} name @param {string} label */
  const tick = (name, label) =>
    h(
      "label",
      { class: "console-tick" },
      h("input", { type: "checkbox", name, value: "true", checked: query.has(name), dataset: { key: name } }),
      label,
    );
  root.append(
    h("h1", null, "Analytics"),
    searchForm(
      "stats",
      "Show",
      field("Game", gameChoice(await client.get("/v1/games"), game)),
      field("Mode", textInput("mode", query, "Any")),
      field(
        "Since (UTC)",
        h("input", { type: "date", name: "since", min: "1970-01-01", value: since, dataset: { key: "since" } }),
      ),
      tick("bots", "With bots"),
      tick("forks", "With forks"),
    ),
  );
  const note = root.appendChild(h("p", { class: "muted", role: "status" }, "Reading the tables…"));
  const filters = { game, mode, since: since && Date.parse(since), bots, forks };
  /** @type {Wire.Stats} */
  const stats = await client.get("/v1/analyst/stats", filters).finally(() => note.replaceChildren());
  if (stats.behind.length)
    note.append(
      h("strong", {}, `These figures are behind on ${stats.behind.join(", ")}. Is the analytics service running?`),
      " ",
    );
  if (stats.as_of === null)
    return note.append("The tables are empty. The analytics service fills them as people play.");
  const leftOut = Object.entries(stats.left_out).filter(([, count]) => count > 0);
  note.append(
    `As of ${when(stats.as_of)}. A bar around a dot is its ${number(100 * stats.confidence)}% interval.`,
    leftOut.length ? ` Matches left out: ${leftOut.map(([why, count]) => `${why} ${number(count)}`).join(", ")}.` : "",
  );
  root.append(players(stats.players), ...stats.games.map(gamePanel));
  return fillSlot("stats", root, visit, stats).stop;
}

/** @param {Wire.Players} figures */
function players({ active, days, retention }) {
  const returned = retention.map(
    ({ day, returned: { rate } }) => /** @type {[string, string]} */ ([`Back on day ${day}`, percent(rate)]),
  );
  return panel(
    "Players",
    figures([["Active", number(active)], ...returned]),
    columns("Active players by day", days, { Active: (day) => day.active, New: (day) => day.new }),
  );
}

/** @param {Wire.GameStats} stats */
function gamePanel({ game, matches, draws, undo_matches, seats, teams, traits, moves, seconds, reasons }) {
  /** @param {string} caption @param {Wire.Spread} spread */
  const length = (caption, { median, mean, p90, most }) =>
    bars(caption, [
      ["Median", median],
      ["Mean", mean],
      ["90th percentile", p90],
      ["Longest", most],
    ]);
  return panel(
    words(game),
    figures([
      ["Matches", number(matches)],
      ["Draws", percent(draws.rate)],
      ["With an undo", percent(undo_matches.rate)],
    ]),
    chartGrid(
      teams.length > 0 &&
        intervals(
          "Win rate by team",
          teams.map(({ name, wins }) => ({ label: `Team ${name}`, rate: wins })),
        ),
      intervals(
        "Win rate by seat",
        seats.map(({ name, wins }) => ({ label: `Seat ${name}`, rate: wins })),
      ),
      bars(
        "How matches ended",
        Object.entries(reasons).map(([reason, count]) => [words(reason), count]),
      ),
      length("Match length in moves", moves),
      length("Match length in seconds", seconds),
      Object.entries(traits).map(([trait, { names, rows }]) =>
        intervals(
          `Win rate by ${trait}${names > rows.length ? `: the ${rows.length} most played of ${number(names)}` : ""}`,
          rows.map(({ name, wins }) => ({ label: words(name), rate: wins })),
        ),
      ),
    ),
  );
}
