// In the console: the tournaments, and one with its standings, its matches and what can be done to it.

/** @import * as Wire from "../../wire.js" */
/** @import { Visit } from "../../console-helpers.js" */

import { actionButton, actionPanel, actorLink, figures, hashFor, pagedTable, panel } from "../../console-helpers.js";
import { h, render, sentence, titleOf, words } from "../../helpers.js";
import { amountText, FORMATS, namerOf, prizeText, roundName, score, stage, statusBadge } from "./words.js";

const LISTED = 20;

/** @param {HTMLElement} root @param {Visit} visit */
export async function mount(root, visit) {
  if (visit.subject) return render(root, await one(visit));
  const [current, past] = await Promise.all([list(visit, "current", "None is planned."), list(visit, "past", "None has been held.")]);
  const create = h("p", null, actionButton(visit, "create_tournament", "Create a tournament"));
  render(root, h("h1", null, "Tournaments"), create, panel("Now and next", current), panel("Past", past));
}

/** @param {Visit} visit @param {string} which @param {string} empty */
const list = ({ client }, which, empty) =>
  pagedTable(["Name", "Game", "Format", "Status", "#Entrants", "When"], empty, async (from) => {
    const offset = Number(from ?? 0);
    /** @type {Wire.TournamentList} */
    const { tournaments, has_more } = await client.get("/v1/tournaments", { which, offset, limit: LISTED });
    const rows = tournaments.map(({ tournament: each }) => [
      h("a", { href: hashFor("tournaments", each.id) }, each.name),
      ...[titleOf(each.game), FORMATS[each.format], statusBadge(each), each.entrants, stage(each)],
    ]);
    return { rows, next: has_more ? offset + LISTED : null };
  });

/** @param {Visit} visit */
async function one(visit) {
  const { client, subject, query } = visit;
  /** @param {Record<string, number>} place @returns {Promise<Wire.TournamentPage>} */
  const read = (place) => client.get(`/v1/tournaments/${encodeURIComponent(subject)}`, { round: query.get("round") ?? 0, ...place });
  const first = await read({});
  const { tournament, called, round } = first;
  const isOver = tournament.ended_at !== null;

  // A tournament's bots have numbers of their own.
  const entrant = (/** @type {typeof first} */ page, /** @type {string} */ actor) => (actor.startsWith("bot.") ? namerOf(page)(actor) : actorLink(actor));
  const standings = pagedTable(["#Rank", "Player", "#Points", "#Buchholz", "#Sonneborn-Berger", "Note"], "Nobody has entered.", async (from) => {
    const offset = Number(from ?? 0);
    const page = offset ? await read({ offset }) : first;
    const rows = page.standings.map(({ rank, player, points, buchholz, sonneborn_berger, left, prize }) => [
      rank,
      entrant(page, player),
      ...[points, buchholz, sonneborn_berger].map(score),
      prize ? `Won ${prizeText(prize, called)}` : left ? words(left) : !isOver && actionButton(visit, "remove_entrant", "Take out", subject, { player }),
    ]);
    return { rows, next: offset + rows.length < tournament.entrants ? offset + rows.length : null };
  });
  const boards = pagedTable(["#Board", "First", "Second", "Result", "Matches"], "No round has been paired.", async (from) => {
    const offset = Number(from ?? 0);
    const page = offset ? await read({ round, board_offset: offset }) : first;
    const rows = page.boards.map(({ board, players, points, outcome, match, earlier }) => [
      board,
      ...[0, 1].map((seat) => players[seat] && entrant(page, players[seat])),
      outcome === "played" ? points?.map(score).join(" – ") : words(outcome),
      h("span", { class: "row" },
        earlier.map((each) => h("a", { href: hashFor("match", each.match) }, words(each.why))),
        match && h("a", { href: hashFor("match", match) }, "Open")),
    ]);
    return { rows, next: offset + rows.length < page.board_count ? offset + rows.length : null };
  });
  const rounds = Array.from({ length: tournament.round }, (_, index) =>
    h("a", { class: "button", href: hashFor("tournaments", subject, { round: String(index + 1) }), "aria-current": index + 1 === round && "page" }, index + 1),
  );
  return [
    h("h1", null, tournament.name),
    panel("Terms",
      figures([
        ["Status", statusBadge(tournament)],
        ["Game", titleOf(tournament.game)],
        ["Format", FORMATS[tournament.format]],
        ["Entrants", tournament.entrants],
        ["Fee", amountText(tournament.fee, tournament.currency, called)],
        ["Pool", amountText(tournament.pool, tournament.currency, called)],
      ]),
      h("p", null, `${stage(tournament)}. `, tournament.why_cancelled && `The reason: ${sentence(tournament.why_cancelled)} `,
        tournament.next_edition && h("a", { href: hashFor("tournaments", tournament.next_edition) }, "Its next edition"))),
    await actionPanel(visit, "tournament", subject),
    panel("Standings", await standings),
    panel(round ? roundName(tournament, round) : "Rounds", rounds.length > 1 && h("nav", { class: "row", "aria-label": "Rounds" }, rounds), await boards),
  ];
}
