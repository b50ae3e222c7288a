// The wallet: its balance, and every entry that made it, newest first.

/** @import { Update, UpdatePage } from "../../wire.js" */
/** @typedef {Update["events"][number]} Message */

import { button, explain, follow, h, number, refusalText, render, sentence, SITE, useStylesheet, words } from "../../helpers.js";

await useStylesheet(new URL("wallet.css", import.meta.url));

const PAGE = 50;
/** @type {Record<string, string>} */
const PURPOSES = {
  start: "Starting runes", claim: "Daily claim", pull: "Card packs", sale: "Cards sold", stake: "Match stake", payout: "Match payout", loot: "Match loot",
  materials: "Materials for upgrades", upgrade: "Card upgrade", grant: "A gift from the operators", correction: "A correction by the operators",
};

/** @param {number} amount */
const runes = (amount) => `${number(amount)} runes`;

/** What happened, and the change to the balance if there was one. @param {Message} event @returns {[string, number?] | null} */
function entryOf(event) {
  const purpose = () => PURPOSES[event.purpose] ?? words(event.purpose);
  switch (event.type) {
    case "runes_credited": return [purpose(), event.amount];
    case "runes_debited": return [purpose(), -event.amount];
    case "debit_declined": return [`${purpose()}: not paid, as you had under ${runes(event.amount)} to spend`];
    case "hold_placed": return [`${runes(event.amount)} held for a stake`];
    case "hold_declined": return [`A stake of ${runes(event.amount)} was declined`];
    case "hold_released": return event.amount ? [`${runes(event.amount)} of a stake are free to spend again`] : null;
    case "loot_counted": return event.withheld ? [`${runes(event.withheld)} of loot were over the day's limit`] : null;
    default: return null;
  }
}

/** @param {Update} update */
function rowsOf({ events, at }) {
  const when = at ? new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" }) : "";
  return [...events].reverse().map((event) => {
    const [what, change] = entryOf(event) ?? [];
    const match = [event.account?.replace("escrow:", ""), event.cause].find((each) => each?.startsWith("match."))?.split("@")[0];
    return what && h("tr", null,
      h("td", null, what, event.reason && `: ${event.reason}`, match && [" · ", h("a", { href: `#/match/${match}` }, "see the match")], h("small", { class: "muted" }, when)),
      h("td", { class: ["number", change && (change > 0 ? "ink-green" : "ink-red")] }, change && `${change > 0 ? "+" : "−"}${number(Math.abs(change))}`),
      h("td", { class: "number" }, change && number(event.balance)));
  });
}

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const { client, toast } = app, summary = h("section", { class: "panel wallet-summary", "aria-live": "polite" }), rows = h("tbody");
  const earlier = button("earlier", "Show earlier entries", showEarlier);
  // Versions up to this one aren't shown yet.
  let unread = -1;

  async function showEarlier() {
    const after = Math.max(unread - PAGE, 0);
    earlier.disabled = true;
    /** @type {UpdatePage} */
    const page = await client.get("/v1/streams/wallet/updates", { after, limit: unread - after }).finally(() => (earlier.disabled = false));
    for (const row of page.updates.reverse().flatMap(rowsOf)) if (row) rows.append(row);
    earlier.hidden = (unread = after) === 0;
  }

  async function claim() {
    const { error } = await client.send("wallet", { type: "claim_daily" });
    if (error) toast(refusalText(error));
  }

  const stop = await follow(app, "wallet", (update) => {
    if (unread < 0) unread = update.version;
    for (const row of rowsOf(update).reverse()) if (row) rows.prepend(row);
    /** @type {Record<string, any> | undefined} */
    const wallet = update.view;
    if (!wallet) return;
    const dayEnds = new Date(wallet.changes_at).toLocaleTimeString("en", { timeStyle: "short" });
    const figures = [
      ["Free to spend", wallet.available, "Your runes, less those that are held."],
      ["Held for stakes", wallet.held, "Set aside for a ladder match that is being arranged. They are freed if it doesn't start."],
      ["Loot left today", wallet.loot_left, `How much more loot your matches can pay you today. A new day starts at ${dayEnds}, your time.`],
    ];
    render(summary, h("img", { src: SITE.logo, alt: "" }), h("p", { class: "wallet-balance" }, runes(wallet.balance)),
      h("dl", null, figures.map(([name, amount, tip]) => explain(h("div", null, h("dt", { class: "muted" }, name), h("dd", null, number(amount))), tip))),
      h("p", { class: "wallet-claim muted" },
        wallet.why_no_claim ? sentence(wallet.why_no_claim) : button("claim", `Claim ${runes(wallet.claimable)}`, claim, { primary: true })));
  });
  earlier.hidden = true;
  render(root, h("div", { class: "wallet" }, h("h1", null, "Wallet"), summary,
    h("section", { class: "panel" }, h("h2", null, "History"),
      h("table", { class: "table" }, h("thead", null, h("tr", null, h("th", null, "Entry"), h("th", { class: "number" }, "Runes"), h("th", { class: "number" }, "Balance"))), rows),
      earlier)));
  if (unread) await showEarlier();
  else client.send("wallet", { type: "open_wallet" });
  return stop;
}
