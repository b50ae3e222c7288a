/** @import * as Wire from "../../client/types.js" */
/** @import { Page, Visit } from "../parts.js" */

import { h } from "../../ui/dom.js";
import { words } from "../../ui/text.js";
import {
  actorOf,
  badge,
  field,
  figures,
  foldedJson,
  namesOf,
  number,
  pagedTable,
  panel,
  searchForm,
  table,
  textInput,
  traceHash,
  when,
} from "../parts.js";
import { matchTable } from "./matches.js";

/** @type {Page} */
export async function playerPage(root, { client, query }) {
  const form = searchForm("player", "Find", field("Player", textInput("who", query, "A name or an actor")));
  root.append(h("h1", null, "Players"), form);
  const who = query.get("who");
  if (!who) return;
  // An actor needs no account to have a wallet.
  const actor = await actorOf(client, who);
  const wallet = actor.replace(/^player\./, "wallet.");
  const [nameOf, { view }, lines, pulls, matches] = await Promise.all([
    namesOf(client, [actor]),
    client.get(`/v1/streams/${encodeURIComponent(wallet)}`),
    statement(client, actor, wallet),
    pullTable(client, actor),
    matchTable(client, { player: actor, limit: 10 }),
  ]);
  /** @type {{hold: string, amount: number, account: string}[]} */
  const holds = view.holds;
  root.append(
    panel(
      nameOf(actor),
      h("code", { class: "muted" }, actor),
      figures([
        ["Balance", number(view.balance)],
        ["Held", number(view.held)],
        ["Available", number(view.available)],
      ]),
      holds.length > 0 &&
        table(
          ["Hold", "For", "#Runes"],
          holds.map((each) => [each.hold, each.account, number(each.amount)]),
        ),
    ),
    panel("Statement", lines),
    panel("Pulls", pulls),
    panel("Matches", matches),
  );
}

/** @param {Visit["client"]} client @param {string} actor @param {string} wallet */
function statement(client, actor, wallet) {
  const headings = ["Purpose", "#Runes", "#Balance", "Account", "When", "Cause"];
  return pagedTable(headings, "This wallet has no entries.", async (before) => {
    /** @type {Wire.StatementPage} */
    const { lines, next } = await client.get(`/v1/operator/players/${encodeURIComponent(actor)}/statement`, {
      before,
      limit: 20,
    });
    const rows = lines.map(({ version, at, entry }) => [
      [
        words(entry.purpose),
        entry.reason && h("div", { class: "muted console-wrap" }, `${entry.reason} (${entry.by})`),
      ],
      entry.type === "runes_credited"
        ? h("b", { class: "ink-green" }, `+${number(entry.amount)}`)
        : `−${number(entry.amount)}`,
      number(entry.balance),
      entry.account,
      when(at),
      h("a", { href: traceHash(`${wallet}@${version}`) }, entry.cause),
    ]);
    return { rows, next };
  });
}

/** @param {Visit["client"]} client @param {string} actor */
function pullTable(client, actor) {
  /** @type {Map<number, string> | undefined} */
  let names;
  return pagedTable(
    ["#Pull", "Banner", "#Price", "Cards", "Proof"],
    "This player has pulled nothing.",
    async (before) => {
      /** @type {Wire.PullPage} */
      const { pulls, next } = await client.get(`/v1/operator/players/${encodeURIComponent(actor)}/pulls`, {
        before,
        limit: 10,
      });
      if (pulls.length)
        names ??= new Map((await client.get("/v1/cards")).map((/** @type {Wire.Card} */ card) => [card.id, card.name]));
      const rows = pulls.map((pull) => {
        const { banner, price, cards, seed } = pull.receipt;
        const drawn = cards.map(({ card, rarity }) =>
          h("li", null, names?.get(card) ?? `Card ${card}`, " ", badge(rarity)),
        );
        const proof =
          seed === null
            ? badge("seed still secret")
            : badge(pull.unproven ?? "verified", pull.unproven ? "bad" : "good");
        return [
          pull.number,
          banner,
          number(price),
          h("ul", { class: "console-cards" }, drawn),
          [proof, foldedJson("Receipt", pull.receipt)],
        ];
      });
      return { rows, next };
    },
  );
}
