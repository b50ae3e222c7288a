// A banner: the best that it holds, its price, the player's pity, and its odds.

/** @import { BannerView, Pity, TierOdds } from "../../wire.js" */
/** @import { Holdings } from "./holdings.js" */

import { button, explain, h, number, render, words } from "../../helpers.js";
import { action, counted, openDialog, percent, runes } from "./controls.js";
import { pips } from "./faces.js";
import { cardPrize, itemPrize, nounOf } from "./prizes.js";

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

/** @param {string} rarity */
const mark = (rarity) => h("span", { class: "rarity-mark" }, pips(rarity));

/** @param {Pity} pity @param {string} noun */
function pityMeter({ tier, count, due_in: due, next_rate: rate }, noun) {
  const promise = due ? `One is certain within ${counted(due, `more ${noun}`)}, on any banner. ` : "";
  return explain(h("div", { class: "pity", dataset: { rarity: tier }, vars: { full: due ? count / (count + due) : 0 } },
    h("span", null, mark(tier), ` ${words(tier)}${due ? ` within ${counted(due, noun)}` : ""}`),
    h("span", { class: "muted" }, `next ${percent(rate)}`)),
  `Pity limits bad luck. You have drawn ${counted(count, noun)} without one that was ${tier} or rarer. ${promise}Your next ${noun} is ${tier} with a chance of ${percent(rate)}.`);
}

/** @param {TierOdds} tier @param {string} noun */
function pityRule({ name, soft_pity_from: from, soft_pity_step: step, hard_pity: hard }, noun) {
  const rules = [from && step && `rises by ${percent(step)} each ${noun} from ${noun} ${from}`, hard && `is certain by ${noun} ${hard}`].filter(Boolean);
  return rules.length > 0 && h("li", null, `${words(name)} ${rules.join(", and ")}, counted from the last that was as rare or rarer.`);
}

/** @param {HTMLElement} root @param {BannerView} banner */
export function showOdds(root, banner) {
  const dialog = openDialog(root, "odds", `The odds of ${banner.name}`), noun = nounOf(banner);
  dialog.dataset.banner = banner.id;
  /** @param {string} title @param {Array<{name: string, rarity?: string, single?: boolean, base_rate: number, long_run_rate: number}>} rows */
  const table = (title, rows) => rows.length > 0 && h("table", { class: "table" },
    h("thead", null, h("tr", null, h("th", null, title), h("th", { class: "number" }, "Base"), h("th", { class: "number" }, "With pity"))),
    h("tbody", null, rows.map((row) => h("tr", null,
      h("td", null, mark(row.rarity ?? row.name), " ", row.rarity ? row.name : words(row.name), row.single && h("small", { class: "muted" }, " (once only)")),
      h("td", { class: "number" }, percent(row.base_rate)), h("td", { class: "number" }, percent(row.long_run_rate))))));
  const close = button("close", "Close", () => dialog.close());
  render(dialog, h("header", null, h("h2", null, banner.name), close),
    table("Rarity", banner.tiers),
    h("ul", { class: "muted" }, banner.tiers.map((tier) => pityRule(tier, noun)),
      h("li", null, `“Base” is the chance for one ${noun}. “With pity” is the share over many ${noun}s, with the promises above. Banners share your pity.`),
      banner.items.some((item) => item.unique) && h("li", null, "An item that you already have can come again, and is then kept as a spare.")),
    table("Card", banner.cards), table("Item", banner.items.map((item) => ({ ...item, name: itemPrize(item, banner).name }))));
  close.focus();
}

/**
 * @param {HTMLElement} root @param {Holdings} holdings @param {BannerView} banner
 * @param {(order: import("./types.js").Message) => void} pull It adds the player's seed.
 */
export function bannerPanel(root, holdings, banner, pull) {
  const { shop, album } = holdings, noun = nounOf(banner), available = holdings.available(banner.currency);
  const money = (/** @type {number} */ amount) => (banner.currency === "runes" ? runes(amount) : `${number(amount)} ${banner.currency_name}`);
  const elsewhere = new Set(shop.banners.filter((other) => other !== banner && other.game === banner.game).flatMap((other) => other.cards.map((each) => each.card)));
  const own = banner.cards.filter((each) => !elsewhere.has(each.card));
  const featured = [
    ...banner.items.slice(0, banner.cards.length ? 1 : FEATURED).map((each) => itemPrize(each, banner)),
    ...[...new Set([...own, ...banner.cards])].slice(0, FEATURED).map((each) => cardPrize(holdings.card(each.card))),
  ].slice(0, FEATURED);
  const isWaiting = album.orders.some((order) => order.banner), missing = banner.price - available;
  /** @param {number} packs */
  function buy(packs) {
    const order = { type: "pull", banner: banner.id, packs }, price = banner.price * packs;
    const tip = isWaiting ? "Your order is on its way." : holdings.tipFor({ ...order, seed: "any" }, `Get ${counted(banner.pack_size * packs, noun)} for ${money(price)}.`);
    return action(`${banner.id}:${packs}`, `${packs === 1 ? "Open a pack" : `Open ${packs}`} · ${banner.currency === "runes" ? number(price) : money(price)}`, tip, () => pull(order),
      { primary: packs === 1, isOff: isWaiting || !album.seed_hash || price > available });
  }
  const ends = banner.closes_at && new Date(banner.closes_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  return h("section", { class: ["panel banner", banner.closes_at && "limited"], "aria-label": banner.name },
    h("div", { class: "banner-art" },
      explain(h("span", { class: "badge gold", dataset: { closesAt: banner.closes_at } }, "Always on sale"),
        ends ? `This banner is on sale until ${ends}, your time. Your pity carries over.` : "This banner never ends."),
      featured.map((prize) => explain(h("div", null, prize.face()), () => [h("h3", null, prize.name), prize.text()]))),
    h("h2", null, banner.name),
    h("p", { class: "muted" }, `${counted(banner.pack_size, noun)} from a pool of ${banner.cards.length + banner.items.length}`,
      banner.closes_at && own.length > 0 && `, with ${own.length} found only here`, `, for ${money(banner.price)}.`,
      missing > 0 ? ` You need ${number(missing)} more ${banner.currency_name}.` : banner.currency !== "runes" && ` You have ${money(available)}.`, isWaiting && " Your order is on its way."),
    banner.pity.map((pity) => pityMeter(pity, noun)),
    h("div", { class: "row" }, buy(1), buy(10), action(`${banner.id}:odds`, "Odds", `See the chance of every rarity and ${noun}.`, () => showOdds(root, banner))));
}
