// A banner: its best cards, its price, the player's pity, and its odds.

/** @import { BannerView, Pity, TierOdds } from "../../wire.js" */
/** @import { Holdings } from "./holdings.js" */

import { button, h, number, words } from "../../helpers.js";
import { cardFace, pips } from "./faces.js";
import { openDialog, runes } from "./holdings.js";

const FEATURED = 3;
const HOUR_MS = 3_600_000;

/** @param {number} share */
const percent = (share) => share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 4 });

/** @param {number} ms */
function timeLeft(ms) {
  const hours = Math.max(Math.ceil(ms / HOUR_MS), 1);
  return hours > 48 ? `${Math.floor(hours / 24)} days` : `${hours} hour${hours === 1 ? "" : "s"}`;
}

/** @param {Pity} pity */
function pityMeter({ tier, count, due_in: due, next_rate: rate }) {
  return h("div", { class: "pity", dataset: { rarity: tier }, vars: { full: due ? count / (count + due) : 0 } },
    h("span", null, pips(tier), ` ${words(tier)}${due ? ` within ${due} card${due === 1 ? "" : "s"}` : ""}`),
    h("span", { class: "muted" }, `next ${percent(rate)}`));
}

/** @param {TierOdds} tier */
function pityRule({ name, soft_pity_from: from, soft_pity_step: step, hard_pity: hard }) {
  const rules = [from && step && `rises by ${percent(step)} a card from card ${from}`, hard && `is certain by card ${hard}`].filter(Boolean);
  return rules.length > 0 && h("li", null, `${words(name)} ${rules.join(", and ")}, counted from the last that was as rare or rarer.`);
}

/** @param {HTMLElement} root @param {BannerView} banner */
function showOdds(root, banner) {
  const dialog = openDialog(root, "odds", `The odds of ${banner.name}`);
  /** @param {string} title @param {Array<{name: string, rarity?: string, single?: boolean, base_rate: number, long_run_rate: number}>} rows */
  const table = (title, rows) => h("table", { class: "table" },
    h("thead", null, h("tr", null, h("th", null, title), h("th", { class: "number" }, "Base"), h("th", { class: "number" }, "With pity"))),
    h("tbody", null, rows.map((row) => h("tr", null,
      h("td", null, pips(row.rarity ?? row.name), " ", row.rarity ? row.name : words(row.name), row.single && h("small", { class: "muted" }, " (once only)")),
      h("td", { class: "number" }, percent(row.base_rate)), h("td", { class: "number" }, percent(row.long_run_rate))))));
  const close = button("close", "Close", () => dialog.close());
  dialog.append(h("header", null, h("h2", null, banner.name), close),
    table("Rarity", banner.tiers),
    h("ul", { class: "muted" }, banner.tiers.map(pityRule), h("li", null, "Banners share your pity. “With pity” is the rate over many cards.")),
    table("Card", banner.cards));
  close.focus();
}

/**
 * @param {HTMLElement} root @param {Holdings} holdings @param {BannerView} banner
 * @param {(banner: string, packs: number) => void} pull
 */
export function bannerPanel(root, holdings, banner, pull) {
  const { shop, wallet, album, app } = holdings;
  const elsewhere = new Set(shop.banners.filter((other) => other !== banner).flatMap((other) => other.cards.map((each) => each.card)));
  const own = banner.cards.filter((each) => !elsewhere.has(each.card));
  const featured = [...new Set([...own, ...banner.cards])].slice(0, FEATURED).map((each) => holdings.card(each.card));
  const isWaiting = album.orders.some((order) => order.banner), missing = banner.price - wallet.available;
  const buy = (/** @type {number} */ packs) =>
    button(`${banner.id}:${packs}`, `${packs === 1 ? "Open a pack" : `Open ${packs}`} · ${number(banner.price * packs)}`, () => pull(banner.id, packs),
      { primary: packs === 1, disabled: isWaiting || !album.seed_hash || banner.price * packs > wallet.available });
  return h("section", { class: ["panel banner", banner.closes_at && "limited"], "aria-label": banner.name },
    h("div", { class: "banner-art" },
      h("span", { class: "badge gold" }, banner.closes_at ? `Rotates in ${timeLeft(banner.closes_at - app.client.now())}` : "Always on sale"),
      featured.map((card) => h("div", null, cardFace(card)))),
    h("h2", null, banner.name),
    h("p", { class: "muted" }, `${banner.pack_size} cards from a pool of ${banner.cards.length}`,
      banner.closes_at && `, with ${own.length} found only here`, `, for ${runes(banner.price)}.`, missing > 0 && ` You need ${number(missing)} more runes.`, isWaiting && " Your order is on its way."),
    banner.pity.map(pityMeter),
    h("div", { class: "row" }, buy(1), buy(10), button(`${banner.id}:odds`, "Odds", () => showOdds(root, banner))));
}
