// In the console: a player's wallet and statement, and the supply of runes.

/** @import * as Wire from "../../wire.js" */
/** @import { Visit } from "../../console-helpers.js" */

import { badge, byWhenWhy, columns, figures, hashFor, number, pagedTable, panel, traceLink, when, tableChart } from "../../console-helpers.js";
import { h, render, words } from "../../helpers.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  slots: {
    playerSummary: showBalances,
    player: showStatements,
    stats: (root, _, stats) =>
      render(
        root,
        supplyPanel("Runes", "Rune", stats.runes),
        Object.entries(stats.currencies.by_id).map(([currency, each]) => supplyPanel(words(currency), words(currency), each)),
      ),
  },
};

/** @typedef {{name: string, balance: number, held: number, available: number, holds: {hold: string, amount: number, account: string}[], retired?: boolean}} Purse */

// An actor needs no account to have a wallet.
const walletOf = (/** @type {string} */ actor) => actor.replace(/^player\./, "wallet.");

/** @param {Visit["client"]} client @param {string} actor @returns {Promise<[string, Purse][]>} */
async function pursesOf(client, actor) {
  const { view } = await client.get(`/v1/streams/${walletOf(actor)}`);
  return Object.entries({ runes: { ...view, name: "Runes" }, ...view.currencies });
}

/** A link to the match that an account or a cause names, if it names one. @param {string[]} ids */
function matchLink(...ids) {
  const match = ids.map((id) => /^(?:escrow:)?(match\.[\w.-]+)/.exec(id)?.[1]).find(Boolean);
  return match && h("a", { href: hashFor("match", match) }, "A match");
}

/** @param {string} account */
const accountName = (account) => (account.startsWith("escrow:") ? `The pot of a ${account.split(/[:.]/)[1]}` : `The ${account}`);

/** @param {HTMLElement} root @param {Visit} visit @param {string} actor */
async function showBalances(root, { client }, actor) {
  const purses = (await pursesOf(client, actor)).map(([, purse]) => purse);
  const holds = purses.flatMap(({ name, holds }) =>
    holds.map(({ amount, account }) => h("li", null, `${number(amount)} ${name} are held for: `, matchLink(account) ?? accountName(account))),
  );
  const amounts = figures(purses.map(({ name, retired, balance }) => [retired ? `${name} (retired)` : name, number(balance)]));
  render(root, panel("Balances", amounts, holds.length > 0 && h("ul", null, holds)));
}

/** @param {HTMLElement} root @param {Visit} visit @param {string} actor */
async function showStatements(root, { client }, actor) {
  const purses = await pursesOf(client, actor);
  const tables = await Promise.all(purses.map(([currency, { name }]) => statement(client, actor, currency, name)));
  const used = purses.flatMap(([, { name }], index) => (tables[index].querySelector("table") ? [[h("h3", null, name), tables[index]]] : []));
  render(root, panel("Statement", used.length ? used : tables[0]));
}

/** @param {Visit["client"]} client @param {string} actor @param {string} currency @param {string} name */
function statement(client, actor, currency, name) {
  /** @param {number} at @param {{by?: string | null, reason?: string | null}} deed */
  const note = (at, { by, reason }) => by && h("div", { class: "console-wrap console-note" }, byWhenWhy({ by, at, reason }));
  /** @param {number} version @param {number} at */
  const time = (version, at) => traceLink(client, `${walletOf(actor)}@${version}`, when(at));
  return pagedTable(["Purpose", `#${name}`, "#Balance", "From or to", "When"], "This wallet has no entries.", async (before) => {
    /** @type {Wire.StatementPage} */
    const { lines, shortfalls = [], next } = await client.get(`/v1/operator/players/${actor}/statement`, { before, limit: 10, currency });
    const missed = shortfalls.map(({ version, at, amount, cause, ...deed }) => ({
      version,
      cells: [[badge("shortfall", "bad"), ` ${number(amount)} couldn't be taken back`, note(at, deed)], "", "", matchLink(cause), time(version, at)],
    }));
    const moved = lines.map(({ version, at, entry }) => ({
      version,
      cells: [
        [words(entry.purpose), note(at, entry)],
        entry.type.endsWith("_credited") ? h("b", { class: "ink-green" }, `+${number(entry.amount)}`) : `−${number(entry.amount)}`,
        number(entry.balance),
        matchLink(entry.account, entry.cause) ?? accountName(entry.account),
        time(version, at),
      ],
    }));
    return { rows: [...missed, ...moved].sort((a, b) => b.version - a.version).map(({ cells }) => cells), next };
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
    tableChart(
      "Sources and sinks by purpose",
      ["Purpose", "#Sources", "#Sinks", "#Net"],
      flows.map(({ purpose, sources, sinks }) => [words(purpose), number(sources), number(sinks), number(sources - sinks)]),
    ),
  );
}
