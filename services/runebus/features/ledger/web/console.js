// In the console: a player's wallet and statement, and the supply of runes.

/** @import * as Wire from "../../wire.js" */
/** @import { Visit } from "../../console-helpers.js" */

import { columns, figures, number, pagedTable, panel, table, traceHash, when } from "../../console-helpers.js";
import { h, render, words } from "../../helpers.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  slots: {
    player: showWallet,
    stats: (root, _, stats) =>
      render(
        root,
        supplyPanel("Runes", "Rune", stats.runes),
        Object.entries(stats.currencies.by_id).map(([currency, each]) => supplyPanel(words(currency), words(currency), each)),
      ),
  },
};

/** @typedef {{name: string, balance: number, held: number, available: number, holds: {hold: string, amount: number, account: string}[], retired?: boolean}} Purse */

/** @param {HTMLElement} root @param {Visit} visit @param {string} actor */
async function showWallet(root, { client }, actor) {
  // An actor needs no account to have a wallet.
  const wallet = actor.replace(/^player\./, "wallet.");
  const [{ view }, lines] = await Promise.all([
    client.get(`/v1/streams/${encodeURIComponent(wallet)}`),
    statement(client, actor, "runes", "Runes"),
  ]);
  /** @type {[string, Purse][]} */
  const others = Object.entries(view.currencies);
  const statements = await Promise.all(others.map(([currency, { name }]) => statement(client, actor, currency, name)));
  render(
    root,
    panel("Wallet", balances({ ...view, name: "Runes" })),
    panel("Statement", lines),
    others.map(([, purse], i) => panel(purse.retired ? `${purse.name} (retired)` : purse.name, balances(purse), statements[i])),
  );
}

/** @param {Purse} purse */
function balances({ name, balance, held, available, holds }) {
  return [
    figures([
      ["Balance", number(balance)],
      ["Held", number(held)],
      ["Available", number(available)],
    ]),
    holds.length > 0 &&
      table(
        ["Hold", "For", `#${name}`],
        holds.map((each) => [each.hold, each.account, number(each.amount)]),
      ),
  ];
}

/** @param {Visit["client"]} client @param {string} actor @param {string} currency @param {string} name */
function statement(client, actor, currency, name) {
  const wallet = actor.replace(/^player\./, "wallet.");
  const headings = ["Purpose", `#${name}`, "#Balance", "Account", "When", "Cause"];
  return pagedTable(headings, `This wallet has no entries${currency === "runes" ? "" : ` in ${name}`}.`, async (before) => {
    /** @type {Wire.StatementPage} */
    const { lines, next } = await client.get(`/v1/operator/players/${encodeURIComponent(actor)}/statement`, {
      before,
      limit: 20,
      currency,
    });
    const rows = lines.map(({ version, at, entry }) => [
      [
        words(entry.purpose),
        entry.reason && h("div", { class: "muted console-wrap" }, `${entry.reason} (${entry.by})`),
      ],
      entry.type.endsWith("_credited")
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

/** @param {string} title @param {string} unit @param {Wire.Runes} figures */
function supplyPanel(title, unit, { supply, flows, days }) {
  const total = (/** @type {"sources" | "sinks"} */ side) => number(flows.reduce((sum, flow) => sum + flow[side], 0));
  return panel(
    title,
    figures([
      ["Supply", number(supply)],
      ["Sources", total("sources")],
      ["Sinks", total("sinks")],
    ]),
    columns(`${unit} supply by day`, days, {
      Supply: (day) => day.supply,
      "In escrow": (day) => day.in_escrow,
      Sources: (day) => day.sources,
      Sinks: (day) => day.sinks,
    }),
  );
}
