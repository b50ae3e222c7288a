/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { fillSlot } from "../../ui/extensions.js";
import { titleOf } from "../../ui/games.js";
import { words } from "../../ui/text.js";
import { bars, chartGrid, intervals, percent } from "../charts.js";
import { failure, field, figures, hashFor, number, panel, searchForm, select, when } from "../parts.js";
import { gameChoice } from "./matches.js";
import { funnelPanel, playersPanel } from "./stats-players.js";
import { wholeTables } from "./stats-tables.js";

/** @type {Record<keyof Wire.LeftOut, string>} */
const LEFT_OUT = {
  running: "still running",
  aborted: "aborted",
  no_contest: "no contest",
  voided: "voided",
  forks: "forked",
  bots: "with a bot",
};

/** @type {import("../parts.js").Page} */
export async function statsPage(root, visit) {
  // The tables can be downloaded even if the figures take too long.
  const stop = await showFigures(root, visit).catch((error) => root.append(failure(error)));
  root.append(await wholeTables(visit.client));
  return stop;
}

/** @type {import("../parts.js").Page} */
async function showFigures(root, visit) {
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
  const games = gameChoice(await client.get("/v1/games"), game);
  const modes = select("mode", [mode ? [mode, words(mode)] : ["", "Any"]], mode);
  root.append(
    h("h1", null, "Analytics"),
    searchForm(
      "stats",
      "Show",
      field("Game", games),
      field("Mode", modes),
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
  offerModes(modes, stats, games.value, stats.filters.mode ?? "");
  games.addEventListener("change", () => offerModes(modes, stats, games.value, modesOf(stats, games.value).includes(modes.value) ? modes.value : ""));
  if (stats.behind.length)
    note.append(
      h("strong", {}, `These figures are behind on ${stats.behind.join(", ")}. Is the analytics service running?`),
      " ",
    );
  if (stats.as_of === null)
    return note.append("The tables are empty. The analytics service fills them as people play.");
  const leftOut = Object.entries(LEFT_OUT).flatMap(([why, phrase]) => {
    const count = stats.left_out[/** @type {keyof Wire.LeftOut} */ (why)];
    return count ? `${number(count)} ${phrase}` : [];
  });
  note.append(
    `As of ${when(stats.as_of)}. A bar around a dot is its ${number(100 * stats.confidence)}% interval.`,
    leftOut.length ? ` Matches left out: ${leftOut.join(", ")}.` : "",
  );
  if (!stats.games.length) root.append(whyNoMatches(stats, query));
  root.append(playersPanel(stats.players), funnelPanel(stats.funnel), ...stats.games.map(gamePanel));
  return fillSlot("stats", root, visit, stats).stop;
}

/** @param {Wire.Stats} stats @param {string} game Or "" for all. */
const modesOf = ({ modes }, game) => [...new Set(game ? (modes[game] ?? []) : Object.values(modes).flat())].sort();

/** Only the modes that have matches, and one that the address names.
 * @param {HTMLSelectElement} control @param {Wire.Stats} stats @param {string} game @param {string} chosen */
function offerModes(control, stats, game, chosen) {
  const known = modesOf(stats, game);
  const options = [["", "Any"], ...known.map((mode) => [mode, words(mode)])];
  if (chosen && !known.includes(chosen)) options.push([chosen, `${chosen} (no matches)`]);
  render(control, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/** @param {Wire.Stats} stats @param {URLSearchParams} query */
function whyNoMatches(stats, query) {
  const { filters: { game, mode, since }, left_out: { bots, forks } } = stats;
  const known = modesOf(stats, game ?? "");
  const ofGame = game ? ` of ${titleOf(game)}` : "";
  /** @param {string} label @param {Record<string, string>} change */
  const link = (label, change) => h("a", { class: "button", href: hashFor("stats", "", { ...Object.fromEntries(query), ...change }) }, label);
  let why = "No finished match fits these filters.";
  if (!known.length) why = `Nobody has begun a match${ofGame} yet.`;
  else if (mode && !known.includes(mode)) why = `No match${ofGame} has the mode “${mode}”. The modes are: ${known.map(words).join(", ")}.`;
  else if (Object.values(stats.left_out).some(Boolean)) why = "Every match that fits these filters is left out.";
  return panel(
    "No matches to count",
    h("p", null, why),
    h(
      "div",
      { class: "row" },
      bots > 0 && link(`Count the ${number(bots)} with a bot`, { bots: "true" }),
      forks > 0 && link(`Count the ${number(forks)} forked`, { forks: "true" }),
      Boolean(game || mode || since) && link("Clear the filters", { game: "", mode: "", since: "" }),
    ),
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
    titleOf(game),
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
