// The wallet: its balances, and every entry that made them, newest first.

/** @import { Update, UpdatePage } from "../../wire.js" */
/** @typedef {Update["events"][number]} Message */

import { button, explain, follow, h, number, refusalText, render, SITE, useStylesheet, words } from "../../helpers.js";

await useStylesheet(new URL("wallet.css", import.meta.url));

const PAGE = 50;
/** @type {Record<string, string>} */
const PURPOSES = {
  entry_fee: "Entry fee", pot: "Winnings from a pot", rake: "The house's part of the pot",
  claim: "Top-up", pull: "Card packs", sale: "Cards sold", stake: "Match stake", payout: "Match payout", loot: "Match loot",
  materials: "Materials for upgrades", upgrade: "Card upgrade", grant: "A gift from the operators", correction: "A correction by the operators",
};

/** @param {number} amount */
const runes = (amount) => `${number(amount)} runes`;

/** The names of the currencies besides runes. @type {Map<string, string>} */
const names = new Map();

/** @param {Message} event */
const unitOf = ({ currency }) => (currency ? (names.get(currency) ?? words(currency)) : "runes");

/** What happened, and the change to the balance if there was one. @param {Message} event @returns {[string, number?] | null} */
function entryOf(event) {
  const purpose = () => (event.purpose === "start" ? `Starting ${unitOf(event)}` : (PURPOSES[event.purpose] ?? words(event.purpose)));
  const amount = () => `${number(event.amount)} ${unitOf(event)}`;
  switch (event.type) {
    case "runes_credited": case "currency_credited": return [purpose(), event.amount];
    case "runes_debited": case "currency_debited": return [purpose(), -event.amount];
    case "debit_declined": return [`${purpose()}: not paid, as you had under ${amount()} to spend`];
    case "correction_fell_short": return [`${amount()} couldn't be taken back, as you no longer had them`];
    case "taken_back": {
      const short = Object.entries(event.shortfall).map(([id, each]) => `${number(each)} ${unitOf({ ...event, currency: id === "runes" ? null : id })}`);
      return short.length ? [`${short.join(" and ")} couldn't be taken back, as you no longer had them`] : null;
    }
    case "hold_placed": return [`${amount()} held for ${event.purpose === "entry_fee" ? "an entry fee" : "a stake"}`];
    case "hold_declined": return [`A stake of ${amount()} was declined`];
    case "hold_released": return event.amount ? [`${amount()} of a stake are free to spend again`] : null;
    case "loot_counted": return event.withheld ? [`${runes(event.withheld)} of loot were over the day's limit`] : null;
    default: return null;
  }
}

/** @param {{name: string, balance: number, held: number, available: number, retired: boolean}} currency */
function tileOf({ name, balance, held, available, retired }) {
  return h("li", { class: "panel" }, h("p", { class: "wallet-balance" }, `${number(balance)} ${name}`),
    held > 0 && h("p", { class: "muted" }, `${number(held)} are held for an entry fee, and ${number(available)} are free to spend.`),
    retired && h("p", { class: "muted" }, "This currency is no longer in use. You keep what you have."));
}

/** @param {Update} update */
function rowsOf({ events, at }) {
  const when = at ? new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" }) : "";
  for (const { type, currency, name } of events) if (type === "currency_opened" && !names.has(currency)) names.set(currency, name);
  return [...events].reverse().map((event) => {
    const [what, change] = entryOf(event) ?? [];
    const match = [event.account?.replace("escrow:", ""), event.cause].find((each) => each?.startsWith("match."))?.split("@")[0];
    return what && h("tr", null,
      h("td", null, what, event.reason && `: ${event.reason}`, match && [" · ", h("a", { href: `#/match/${match}` }, "see the match")], h("small", { class: "muted" }, when)),
      h("td", { class: ["number", change && (change > 0 ? "ink-green" : "ink-red")] }, change && `${change > 0 ? "+" : "−"}${number(Math.abs(change))}`, change && names.size > 0 && h("small", null, unitOf(event))),
      h("td", { class: "number" }, change && number(event.balance)));
  });
}

/** @param {number} balance */
const startRow = (balance) =>
  h("tr", null, h("td", null, "Starting runes"), h("td", { class: "number ink-green" }, `+${number(balance)}`), h("td", { class: "number" }, number(balance)));

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const { client, toast } = app, summary = h("section", { class: "panel wallet-summary", "aria-live": "polite" }), rows = h("tbody");
  const [others, heading] = [h("ul", { class: "wallet-currencies", "aria-label": "Other currencies", "aria-live": "polite" }), h("th", { class: "number" })];
  const earlier = button("earlier", "Show earlier entries", showEarlier);
  // Versions up to this one aren't shown yet.
  let unread = -1;
  /** @type {HTMLElement | undefined} */
  let preview;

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
    /** @type {Record<string, any> | undefined} */
    const wallet = update.view;
    for (const [currency, { name }] of Object.entries(wallet?.currencies ?? {})) names.set(currency, name);
    for (const row of rowsOf(update).reverse()) if (row) rows.prepend(row);
    if (!wallet) return;
    // A look makes no wallet, so until its first entry the page tells what it will start with.
    preview?.remove();
    if (!update.version) rows.append((preview = startRow(wallet.balance)));
    heading.textContent = names.size ? "Amount" : "Runes";
    render(others, Object.values(wallet.currencies).map(tileOf));
    others.hidden = !others.firstChild;
    const dayEnds = new Date(wallet.changes_at).toLocaleTimeString("en", { timeStyle: "short" });
    const figures = [
      ["Free to spend", wallet.available, "Your runes, less those that are held."],
      ["Held for stakes", wallet.held, "Set aside for a ladder match that is being arranged. They are freed if it doesn't start."],
      ["Loot left today", wallet.loot_left, `How much more loot your matches can pay you today. A new day starts at ${dayEnds}, your time.`],
    ];
    render(summary, h("img", { src: SITE.logo, alt: "" }), h("p", { class: "wallet-balance" }, runes(wallet.balance)),
      h("dl", null, figures.map(([name, amount, tip]) => explain(h("div", null, h("dt", { class: "muted" }, name), h("dd", null, number(amount))), tip))),
      wallet.claimable > 0 && h("p", { class: "wallet-claim muted row" },
        "You are running low. ", button("claim", `Top up with ${runes(wallet.claimable)}`, claim, { primary: true })));
  });
  earlier.hidden = true;
  render(root, h("div", { class: "wallet" }, h("h1", null, "Wallet"), summary, others,
    h("section", { class: "panel" }, h("h2", null, "History"),
      h("table", { class: "table" }, h("thead", null, h("tr", null, h("th", null, "Entry"), heading, h("th", { class: "number" }, "Balance"))), rows),
      earlier)));
  if (unread) await showEarlier();
  return stop;
}
