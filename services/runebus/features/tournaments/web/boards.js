// A round's matches, a knockout's bracket, and the standings.

/** @import * as Wire from "../../wire.js" */

import { explain, h } from "../../helpers.js";
import { namerOf, prizeText, roundName, score } from "./words.js";

/** @type {Record<string, string>} */
const NOTES = { starting: "Starting", bye: "Bye", forfeit: "Forfeit", no_result: "No result", voided: "Voided" };
const EARLIER = { drawn: "Drawn match", aborted: "Aborted match", voided: "Voided match" };
/** @type {Record<string, string>} */
const MEANINGS = {
  Points: "A win gives 1, and a draw gives ½.",
  Buchholz: "A tie-break: the points of all your opponents, added up.",
  "Sonneborn-Berger": "A tie-break: the points of those you beat, and half of those you drew with.",
};

/** @param {Wire.TournamentPage} page @param {Wire.BoardReport} board @param {string} actor @param {string} where */
export function boardCard(page, { board, players, points, winner, match, outcome, earlier }, actor, where) {
  const nameOf = namerOf(page);
  const pair = players.map(nameOf).join(" against ");
  /** @param {string} stream @param {string} text */
  const link = (stream, text) => h("a", { href: `#/match/${stream}`, "aria-label": `${text}: ${pair}`, dataset: { key: `${where} ${stream}` } }, text);
  const isLive = outcome === "playing" && page.tournament.status === "running";
  const note = outcome === "starting" && page.tournament.status !== "running" ? "Not played" : NOTES[outcome];
  const onLot = winner && points?.length === 2 && points[0] === points[1] && `${nameOf(winner)} goes on by lot`;
  const hasWon = (/** @type {number} */ seat) => (winner ? winner === players[seat] : points?.[seat] === 1);
  return h(
    "li",
    { class: ["tournament-board", players.includes(actor) && "own"], dataset: { board } },
    players.map((player, seat) => h("div", { class: hasWon(seat) && "won" }, h("bdi", null, nameOf(player)), h("span", null, points && score(points[seat])))),
    h("small", null,
      [note, onLot].map((text) => text && h("span", null, text)),
      earlier.map((each) => link(each.match, EARLIER[each.why])),
      match && link(match, !isLive ? "Replay" : players.includes(actor) ? "Play" : "Watch")),
  );
}

/** Its last rounds side by side. @param {Wire.TournamentPage} page @param {string} actor */
export function bracket(page, actor) {
  const { round, round_count } = page.tournament;
  const first = round - page.bracket.length + 1;
  const columns = Array.from({ length: round_count - first + 1 }, (_, index) => {
    const boards = page.bracket[index]?.map((board) => boardCard(page, board, actor, "bracket"));
    const blank = () => h("li", { class: "tournament-board undecided" }, "To be decided");
    return h("div", null, h("h3", null, roundName(page.tournament, first + index)), h("ol", null, boards ?? Array.from({ length: 2 ** (round_count - first - index) }, blank)));
  });
  return h("div", { class: "tournament-bracket", role: "group", "aria-label": "Rounds", tabindex: 0, dataset: { key: "bracket" } }, columns);
}

/** The player's own row follows the page's, if it isn't among them. @param {Wire.TournamentPage} page @param {string} actor */
export function standingsTable(page, actor) {
  const { tournament, standings, own, called } = page;
  const nameOf = namerOf(page);
  const hasBegun = tournament.round > 0;
  /** @type {[string, string, (placing: Wire.EntrantPlacing) => number][]} */
  const all = [["Points", "Pts", (each) => each.points], ["Buchholz", "BH", (each) => each.buchholz], ["Sonneborn-Berger", "SB", (each) => each.sonneborn_berger]];
  const figures = hasBegun ? { swiss: all, "round-robin": [all[0], all[2]], knockout: [] }[tournament.format] : [];
  const rows = own.placing && !standings.some(({ player }) => player === actor) ? [...standings, own.placing] : standings;

  /** @param {Wire.EntrantPlacing} placing */
  const row = (placing) =>
    h("tr", { class: placing.player === actor && "own" },
      hasBegun && h("td", null, placing.rank),
      h("th", { scope: "row" },
        h("bdi", null, nameOf(placing.player)), " ",
        placing.left && h("span", { class: "badge" }, "Withdrawn"),
        tournament.status === "checking_in" && placing.checked_in && h("span", { class: "badge good" }, "Checked in"),
        placing.prize && h("small", null, prizeText(placing.prize, called))),
      figures.map(([, , of]) => h("td", { class: "number" }, score(of(placing)))));
  const heading = (/** @type {(typeof all)[0]} */ [name, short]) =>
    h("th", { class: "number", scope: "col" }, explain(h("abbr", { dataset: { key: name } }, short), `${name}. ${MEANINGS[name]}`));
  return h(
    "table",
    { class: "table tournament-standings" },
    h("thead", null, h("tr", null, hasBegun && h("th", { scope: "col" }, "Rank"), h("th", { scope: "col" }, "Player"), figures.map(heading))),
    h("tbody", null, rows.map(row)),
  );
}
