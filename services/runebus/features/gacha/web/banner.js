// A banner: its best cards, its price, the player's pity, and its odds.

/** @import { BannerView, Pity, TierOdds } from "../../wire.js" */
/** @import { Holdings } from "./holdings.js" */

import { button, explain, h, number, words } from "../../helpers.js";
import { action, counted, openDialog, percent, runes } from "./controls.js";
import { cardFace, cardText, pips } from "./faces.js";

const FEATURED = 3;
const MINUTE_MS = 60_000;

/** Bring each countdown up to date. @param {HTMLElement} root @param {number} now */
export function showTimeLeft(root, now) {
  for (const badge of root.querySelectorAll("[data-closes-at]")) {
    const minutes = Math.floor((Number(badge.getAttribute("data-closes-at")) - now) / MINUTE_MS), hours = Math.floor(minutes / 60);
    const left = hours >= 48 ? counted(Math.floor(hours / 24), "day") : hours > 0 ? counted(hours, "hour") : counted(minutes, "minute");
    badge.textContent = `Ends in ${minutes > 0 ? left : "under a minute"}`;
  }
}

/** @param {Pity} pity */
function pityMeter({ tier, count, due_in: due, next_rate: rate }) {
  const promise = due ? `One is certain within ${counted(due, "more card")}, on any banner. ` : "";
  return explain(h("div", { class: "pity", dataset: { rarity: tier }, vars: { full: due ? count / (count + due) : 0 } },
    h("span", null, pips(tier), ` ${words(tier)}${due ? ` within ${counted(due, "card")}` : ""}`),
    h("span", { class: "muted" }, `next ${percent(rate)}`)),
  `Pity limits bad luck. You have drawn ${counted(count, "card")} without one that was ${tier} or rarer. ${promise}Your next card is ${tier} with a chance of ${percent(rate)}.`);
}

/** @param {TierOdds} tier */
function pityRule({ name, soft_pity_from: from, soft_pity_step: step, hard_pity: hard }) {
  const rules = [from && step && `rises by ${percent(step)} a card from card ${from}`, hard && `is certain by card ${hard}`].filter(Boolean);
  return rules.length > 0 && h("li", null, `${words(name)} ${rules.join(", and ")}, counted from the last that was as rare or rarer.`);
}

/** @param {HTMLElement} root @param {BannerView} banner */
function showOdds(root, banner) {
  const dialog = openDialog(root, "odds", `The odds of ${banner.name}`);
  dialog.dataset.banner = banner.id;
  /** @param {string} title @param {Array<{name: string, rarity?: string, single?: boolean, base_rate: number, long_run_rate: number}>} rows */
  const table = (title, rows) => h("table", { class: "table" },
    h("thead", null, h("tr", null, h("th", null, title), h("th", { class: "number" }, "Base"), h("th", { class: "number" }, "With pity"))),
    h("tbody", null, rows.map((row) => h("tr", null,
      h("td", null, pips(row.rarity ?? row.name), " ", row.rarity ? row.name : words(row.name), row.single && h("small", { class: "muted" }, " (once only)")),
      h("td", { class: "number" }, percent(row.base_rate)), h("td", { class: "number" }, percent(row.long_run_rate))))));
  const close = button("close", "Close", () => dialog.close());
  dialog.append(h("header", null, h("h2", null, banner.name), close),
    table("Rarity", banner.tiers),
    h("ul", { class: "muted" }, banner.tiers.map(pityRule), h("li", null, "“Base” is the chance for one card. “With pity” is the share over many cards, with the promises above. Banners share your pity.")),
    table("Card", banner.cards));
  close.focus();
}

/**
 * @param {HTMLElement} root @param {Holdings} holdings @param {BannerView} banner
 * @param {(order: import("./types.js").Message) => void} pull It adds the player's seed.
 */
export function bannerPanel(root, holdings, banner, pull) {
  const { shop, wallet, album } = holdings;
  const elsewhere = new Set(shop.banners.filter((other) => other !== banner).flatMap((other) => other.cards.map((each) => each.card)));
  const own = banner.cards.filter((each) => !elsewhere.has(each.card));
  const featured = [...new Set([...own, ...banner.cards])].slice(0, FEATURED).map((each) => holdings.card(each.card));
  const isWaiting = album.orders.some((order) => order.banner), missing = banner.price - wallet.available;
  /** @param {number} packs */
  function buy(packs) {
    const order = { type: "pull", banner: banner.id, packs }, price = banner.price * packs;
    const tip = isWaiting ? "Your order is on its way." : holdings.tipFor({ ...order, seed: "any" }, `Get ${banner.pack_size * packs} cards for ${runes(price)}.`);
    return action(`${banner.id}:${packs}`, `${packs === 1 ? "Open a pack" : `Open ${packs}`} · ${number(price)}`, tip, () => pull(order),
      { primary: packs === 1, isOff: isWaiting || !album.seed_hash || price > wallet.available });
  }
  const ends = banner.closes_at && new Date(banner.closes_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  return h("section", { class: ["panel banner", banner.closes_at && "limited"], "aria-label": banner.name },
    h("div", { class: "banner-art" },
      explain(h("span", { class: "badge gold", dataset: { closesAt: banner.closes_at } }, "Always on sale"),
        ends ? `This banner is on sale until ${ends}, your time. Your pity carries over.` : "This banner never ends."),
      featured.map((card) => explain(h("div", null, cardFace(card)), () => [h("h3", null, card.name), cardText(card)]))),
    h("h2", null, banner.name),
    h("p", { class: "muted" }, `${banner.pack_size} cards from a pool of ${banner.cards.length}`,
      banner.closes_at && `, with ${own.length} found only here`, `, for ${runes(banner.price)}.`, missing > 0 && ` You need ${number(missing)} more runes.`, isWaiting && " Your order is on its way."),
    banner.pity.map(pityMeter),
    h("div", { class: "row" }, buy(1), buy(10), action(`${banner.id}:odds`, "Odds", "See the chance of every rarity and card.", () => showOdds(root, banner))));
}
