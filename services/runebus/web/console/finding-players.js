// From what an operator has typed to the player whom they mean.

/** @import * as Wire from "../client/types.js" */
/** @import { RunebusClient } from "../client/runebus.js" */

import { h } from "../ui/dom.js";
import { badge, table, when } from "./parts.js";

const LISTED = 50;
const ACTOR = /^(player|bot|service|operator)\.[\w.:@-]{1,119}$/;

/** @param {Wire.Account} account */
export function accountBadges({ suspended, suspended_until: until, guest, role }) {
  return [
    suspended && badge(until ? `suspended until ${when(until)}` : "suspended for good", "bad"),
    guest && badge("guest"),
    role !== "player" && badge(role, "gold"),
  ];
}

/**
 * `actor` is null unless there is just one whom it can mean.
 * @param {RunebusClient} client @param {string} typed An actor, or any part of a name.
 * @returns {Promise<Wire.FoundPlayers & {actor: string | null}>}
 */
export async function findPlayers(client, typed) {
  const name = typed.trim().slice(0, 200);
  if (ACTOR.test(name)) return { actor: name, accounts: [], more: false };
  /** @type {Wire.FoundPlayers} */
  const found = await client.get("/v1/operator/players", { name, limit: LISTED });
  return { ...found, actor: found.accounts.length === 1 && !found.more ? found.accounts[0].actor : null };
}

/** @param {string} typed @param {Wire.FoundPlayers} found @param {(actor: string) => string} addressOf */
export function playerChoices(typed, { accounts, more }, addressOf) {
  const rows = accounts.map((account) => [
    h("div", { class: "row" }, h("a", { href: addressOf(account.actor) }, h("bdi", null, account.name)), accountBadges(account)),
    when(account.created_at),
    h("code", { class: "muted" }, account.actor),
  ]);
  const quoted = ["“", h("bdi", null, typed), "”"];
  const said = more
    ? rows.length
      ? [`These are the first ${rows.length} players with `, quoted, " in their names. Type more to narrow the search."]
      : ["Too many names have the words of ", quoted, " to search them all. Type more of the name."]
    : rows.length
      ? [`${rows.length} players have `, quoted, " in their names."]
      : ["No player has ", quoted, " in their name. A guest has no name, so give their actor, such as player.0.x7."];
  const list = rows.length > 0 && table(["Player", "Joined", "Actor"], rows);
  return h("section", { class: "panel console-found" }, h("p", { role: "status" }, said), list);
}
