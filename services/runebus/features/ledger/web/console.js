// In the console: a player's wallet and statement, and the supply of runes.

/** @import * as Wire from "../../wire.js" */
/** @import { Visit } from "../../console-helpers.js" */

import { columns, figures, number, pagedTable, panel, table, traceHash, when } from "../../console-helpers.js";
import { h, render, words } from "../../helpers.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  slots: { player: showWallet, stats: (root, _, stats) => render(root, runes(stats.runes)) },
};

/** @param {HTMLElement} root @param {Visit} visit @param {string} actor */
async function showWallet(root, { client }, actor) {
  // An actor needs no account to have a wallet.
  const wallet = actor.replace(/^player\./, "wallet.");
  const [{ view }, lines] = await Promise.all([
    client.get(`/v1/streams/${encodeURIComponent(wallet)}`),
    statement(client, actor, wallet),
  ]);
  /** @type {{hold: string, amount: number, account: string}[]} */
  const holds = view.holds;
  render(
    root,
    panel(
      "Wallet",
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

/** @param {Wire.Runes} figures */
function runes({ supply, flows, days }) {
  const total = (/** @type {"sources" | "sinks"} */ side) => number(flows.reduce((sum, flow) => sum + flow[side], 0));
  return panel(
    "Runes",
    figures([
      ["Supply", number(supply)],
      ["Sources", total("sources")],
      ["Sinks", total("sinks")],
    ]),
    columns("Rune supply by day", days, {
      Supply: (day) => day.supply,
      "In escrow": (day) => day.in_escrow,
      Sources: (day) => day.sources,
      Sinks: (day) => day.sinks,
    }),
  );
}
