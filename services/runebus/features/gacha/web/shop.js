// The shop: what is free, the banners, materials, and the means to check a pull.

import { h, render, useStylesheet } from "../../helpers.js";
import { action, counted, heading, runes, whyCancelled } from "./controls.js";
import { emblem } from "./faces.js";
import { Holdings } from "./holdings.js";
import { bannerPanel, showTimeLeft } from "./banner.js";
import { fairness } from "./fairness.js";
import { openPack } from "./opening.js";

await useStylesheet(new URL("shop.css", import.meta.url));

const COUNTDOWN_MS = 10_000;

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const holdings = await Holdings.open(app), proof = fairness(holdings), page = h("div", { class: "shop" });
  let known = new Set(holdings.album.cards.map((each) => each.card));

  /** @param {Element} icon @param {string} title @param {string} line @param {Element[]} controls */
  const offer = (icon, title, line, ...controls) =>
    h("section", { class: "panel offer" }, icon, h("div", null, h("h3", null, title), h("p", { class: "muted" }, line)), h("div", { class: "row" }, controls));

  /** @param {import("./types.js").Message} order */
  async function pull(order) {
    const seed = proof.seed();
    if (seed === null) return;
    const isPlaced = await holdings.spend({ ...order, seed, seed_hash: holdings.album.seed_hash });
    // Other content may have been published.
    if (!isPlaced) await holdings.readShop();
  }

  /** @param {string} material */
  function useOf(material) {
    const kinds = Object.entries(holdings.shop.upgrades).filter(([, costs]) => costs.some((cost) => cost.materials?.[material]));
    return kinds.length ? `It raises ${kinds.map(([kind]) => kind.replaceAll("_", " ")).join(" and ")} cards a level, in your album.` : "";
  }

  function draw() {
    const { album, wallet, shop } = holdings;
    const materials = Object.entries(shop.materials).map(([material, { name, price }], index) =>
      offer(emblem(index % 2 ? "flower" : "crystal", 35 + index * 150), name, `${runes(price)} each. You have ${album.materials[material] ?? 0}. ${useOf(material)}`,
        ...[1, 10].map((amount) => {
          const order = { type: "buy_materials", material, amount };
          return action(`${material}:${amount}`, `Buy ${amount}`, holdings.tipFor(order, `Get ${amount} × ${name} for ${runes(price * amount)}.`),
            () => holdings.spend(order), { isOff: price * amount > wallet.available });
        })));
    render(page,
      heading("Shop", "Every chance is published, and every pull can be checked.", wallet),
      !album.starter_taken && offer(emblem("shield", 215), "Starter pack", `A whole deck of ${counted(shop.starter_cards, "card")}, ready to play. It is free, once.`,
        action("starter", "Take the starter pack", "Add its cards to your album, and its deck to your decks.", () => holdings.send("album", { type: "take_starter_pack" }), { primary: true })),
      wallet.claimable > 0 && offer(emblem("seed"), "Daily runes", "Your purse is low, so there are runes to claim today.",
        action("claim", `Claim ${runes(wallet.claimable)}`, "They are free, once a day. A day starts at 00:00 UTC.", () => holdings.send("wallet", { type: "claim_daily" }), { primary: true })),
      h("div", { class: "shop-pair" }, shop.banners.map((banner) => bannerPanel(root, holdings, banner, pull))),
      h("h2", null, "Materials for upgrades"),
      h("div", { class: "shop-pair" }, materials),
      proof.panel());
    showTimeLeft(page, app.client.now());
    const odds = /** @type {HTMLDialogElement | null} */ (root.querySelector("dialog.odds"));
    if (odds && !shop.banners.some(({ id }) => id === odds.dataset.banner)) (odds.close(), app.toast("That banner has ended."));
  }

  holdings.onChange = (events) => {
    for (const event of events) {
      if (event.type === "order_cancelled") app.toast(whyCancelled(event));
      if (event.type === "daily_claimed") app.toast("You have claimed today's runes.");
      if (event.type === "materials_delivered") app.toast(`You bought ${event.amount} × ${holdings.shop.materials[event.material]?.name ?? event.material}.`);
      if (event.type === "starter_pack_taken") openPack(root, "Starter pack", event.cards.map((/** @type {number} */ id) => holdings.card(id)), known);
      if (event.type === "pull_delivered") {
        const title = holdings.shop.banners.find((banner) => banner.id === event.banner)?.name ?? "Your pack";
        openPack(root, title, event.cards.map((/** @type {{card: number}} */ drawn) => holdings.card(drawn.card)), known);
      }
    }
    known = new Set(holdings.album.cards.map((each) => each.card));
    draw();
  };
  render(root, page);
  draw();
  // The secret's hash must be out before the first pull.
  if (holdings.album.seed_hash === null) app.client.send("album", { type: "open_album" });
  const countdown = setInterval(() => showTimeLeft(page, app.client.now()), COUNTDOWN_MS);
  return () => (clearInterval(countdown), holdings.close());
}
