/** @import * as Wire from "../../client/types.js" */
/** @import { Page, Visit } from "../parts.js" */

import { h } from "../../ui/dom.js";
import { titleOf } from "../../ui/games.js";
import { findPlayers, playerChoices } from "../finding-players.js";
import { byWhenWhy, seatsOf, statusOf } from "../match-facts.js";
import { actorLink } from "../names.js";
import { badge, dateInput, daysOf, field, hashFor, number, pagedTable, searchForm, select, textInput, when } from "../parts.js";

/** @type {[string, string][]} */
const STATUSES = [
  ["", "Any"],
  ["running", "Running"],
  ["finished", "Finished"],
];

/** @type {Page} */
export async function matchesPage(root, { client, query }) {
  /** @type {Wire.GameFacts[]} */
  const games = await client.get("/v1/games");
  const [id, game, status, who] = ["id", "game", "status", "player"].map((name) => query.get(name)?.trim().slice(0, 200) || null);
  root.append(
    h("h1", null, "Matches"),
    searchForm(
      "matches",
      "Search",
      field("Match id", textInput("id", query, "Any part of it")),
      field("Player", textInput("player", query, "Any part of a name")),
      field("Game", gameChoice(games, game)),
      field("Status", select("status", STATUSES, status)),
      field("From", dateInput("from", query)),
      field("To", dateInput("to", query)),
    ),
  );
  const found = who ? await findPlayers(client, who) : null;
  if (who && found && !found.actor) {
    // A seat needs no account, so what was typed may be a seat as it stands.
    const isSeat = !found.accounts.length && (await client.get("/v1/operator/matches", { player: who, limit: 1 })).matches.length;
    const addressOf = (/** @type {string} */ player) => hashFor("matches", "", { ...Object.fromEntries(query), player });
    if (!isSeat) return root.append(playerChoices(who, found, addressOf));
  }
  const player = found?.actor ?? who;
  const waiting = h("p", { class: "muted", role: "status" }, "Searching…");
  const results = root.appendChild(h("section", { class: "panel" }, player && h("h2", null, "Matches of ", actorLink(player)), waiting));
  const filters = { id: id?.toLowerCase() ?? null, game, status: STATUSES.some(([each]) => each === status) ? status : null, player };
  results.append(await matchTable(client, { ...filters, ...daysOf(query) }).finally(() => waiting.remove()));
}

/** @param {Wire.GameFacts[]} games @param {string | null} chosen */
export function gameChoice(games, chosen) {
  // An address may name a game that is no longer offered, whose matches are still there.
  const names = new Set([...games.map(({ name }) => name), ...(chosen ? [chosen] : [])]);
  return select("game", [["", "Any"], ...[...names].map((name) => /** @type {[string, string]} */ ([name, titleOf(name)]))], chosen);
}

/** @param {Visit["client"]} client @param {Record<string, string | number | null>} filters @param {string} [empty] */
export function matchTable(client, filters, empty = "No match fits.") {
  let unreadable = 0;
  return pagedTable(["Match", "Game", "Seats", "Status", "#Steps", "Began"], empty, async (before) => {
    /** @type {Wire.MatchPage} */
    const page = await client.get("/v1/operator/matches", { ...filters, before });
    const rows = page.matches.map((match) => {
      const annulment = page.annulments?.[match.stream];
      return [
        h("a", { class: "console-id", href: hashFor("match", match.stream) }, h("code", null, match.stream)),
        [titleOf(match.game), match.origin && [" ", badge("fork")]],
        h("div", { class: "console-wrap console-seats" }, seatsOf(match)),
        [statusOf(match, annulment), annulment && h("div", { class: "console-wrap console-note" }, byWhenWhy(annulment))],
        number(match.version),
        when(match.created_at),
      ];
    });
    unreadable += page.unreadable ?? 0;
    return {
      rows,
      next: page.next,
      progress: page.searched_to ? `The search has gone back to ${when(page.searched_to)}.` : "",
      doubt: unreadable ? "Some matches can't be read, and may fit. `runebus audit` says why." : "",
    };
  });
}
