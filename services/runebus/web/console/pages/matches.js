/** @import * as Wire from "../../client/types.js" */
/** @import { Page, Visit } from "../parts.js" */

import { h } from "../../ui/dom.js";
import { lineup } from "../../ui/teams.js";
import { words } from "../../ui/text.js";
import {
  actorLink,
  actorOf,
  badge,
  field,
  hashFor,
  namesOf,
  number,
  pagedTable,
  searchForm,
  select,
  textInput,
  when,
} from "../parts.js";

const WHOLE_ID = /^match\.\d+\.[a-z0-9_-]+$/;

/** @type {Page} */
export async function matchesPage(root, { client, query }) {
  /** @type {Wire.GameFacts[]} */
  const games = await client.get("/v1/games");
  const [id, game, status, who] = ["id", "game", "status", "player"].map((name) => query.get(name) || null);
  root.append(
    h("h1", null, "Matches"),
    searchForm(
      "matches",
      "Search",
      field("Match id", textInput("id", query, "Any part of it")),
      field("Player", textInput("player", query, "A name or an actor")),
      field("Game", gameChoice(games, game)),
      field(
        "Status",
        select(
          "status",
          [
            ["", "Any"],
            ["running", "Running"],
            ["finished", "Finished"],
          ],
          status,
        ),
      ),
    ),
  );
  // However old the match, its whole id leads to it without a search.
  if (id && WHOLE_ID.test(id)) root.append(h("p", null, h("a", { href: hashFor("match", id) }, `Open ${id}`)));
  const player = who && (await actorOf(client, who));
  root.append(h("section", { class: "panel" }, await matchTable(client, { id, game, status, player })));
}

/** @param {Wire.GameFacts[]} games @param {string | null} chosen */
export function gameChoice(games, chosen) {
  return select(
    "game",
    [["", "Any"], ...games.map(({ name }) => /** @type {[string, string]} */ ([name, name]))],
    chosen,
  );
}

/** @param {Visit["client"]} client @param {Record<string, string | number | null>} filters */
export function matchTable(client, filters) {
  return pagedTable(["Match", "Game", "Seats", "Status", "#Steps", "Began"], "No match fits.", async (before) => {
    /** @type {Wire.MatchPage} */
    const { matches, next } = await client.get("/v1/operator/matches", { ...filters, before });
    const nameOf = await namesOf(
      client,
      matches.flatMap((match) => match.seats),
    );
    const rows = matches.map((match) => [
      h("a", { href: hashFor("match", match.stream) }, h("code", null, match.stream)),
      [match.game, " ", match.rated && badge("rated", "gold"), match.origin && badge("fork")],
      lineup(match, (seat) => [
        actorLink(match.seats[seat], nameOf(match.seats[seat])),
        match.outcomes?.[seat] === "win" && [" ", badge("won", "gold")],
      ]),
      match.reason ? words(match.reason) : badge("running", "good"),
      number(match.version),
      when(match.created_at),
    ]);
    return { rows, next };
  });
}
