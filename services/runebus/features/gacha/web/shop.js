// The shop: what is free, the banners, materials, and the means to check a pull.

import { button, h, render, useStylesheet } from "../../helpers.js";
import { emblem } from "./faces.js";
import { Holdings, heading, runes, whyCancelled } from "./holdings.js";
import { bannerPanel } from "./banner.js";
import { fairness } from "./fairness.js";
import { openPack } from "./opening.js";

await useStylesheet(new URL("shop.css", import.meta.url));

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const holdings = await Holdings.open(app), proof = fairness(holdings), page = h("div", { class: "shop" });
  let known = new Set(holdings.album.cards.map((each) => each.card));

  /** @param {Element} icon @param {string} title @param {string} line @param {Element[]} controls */
  const offer = (icon, title, line, ...controls) =>
    h("section", { class: "panel offer" }, icon, h("div", null, h("h3", null, title), h("p", { class: "muted" }, line)), h("div", { class: "row" }, controls));

  /** @param {string} banner @param {number} packs */
  async function pull(banner, packs) {
    const seed = proof.seed();
    if (seed === null) return;
    const isPlaced = await holdings.send("album", { type: "pull", banner, packs, seed, seed_hash: holdings.album.seed_hash });
    // The banner may have closed.
    if (!isPlaced) await holdings.readShop().then(draw);
  }

  function draw() {
    const { album, wallet, shop } = holdings;
    const materials = Object.entries(shop.materials).map(([material, { name, price }], index) =>
      offer(emblem(index % 2 ? "flower" : "crystal", 35 + index * 150), name, `${runes(price)} each. You have ${album.materials[material] ?? 0}.`,
        ...[1, 10].map((amount) => button(`${material}:${amount}`, `Buy ${amount}`,
          () => holdings.send("album", { type: "buy_materials", material, amount }), { disabled: price * amount > wallet.available }))));
    render(page,
      heading("Shop", "Every chance is published, and every pull can be checked.", wallet),
      !album.starter_taken && offer(emblem("shield", 215), "Starter pack", "A whole deck, ready to play. It is free, once.",
        button("starter", "Take the starter pack", () => holdings.send("album", { type: "take_starter_pack" }), { primary: true })),
      wallet.claimable > 0 && offer(emblem("seed"), "Daily runes", "Your purse is low, so there are runes to claim today.",
        button("claim", `Claim ${runes(wallet.claimable)}`, () => holdings.send("wallet", { type: "claim_daily" }), { primary: true })),
      h("div", { class: "shop-pair" }, shop.banners.map((banner) => bannerPanel(root, holdings, banner, pull))),
      h("h2", null, "Materials for upgrades"),
      h("div", { class: "shop-pair" }, materials),
      proof.panel());
  }

  holdings.onChange = (events) => {
    for (const event of events) {
      if (event.type === "order_cancelled") app.toast(whyCancelled(event));
      if (event.type === "daily_claimed") app.toast("You have claimed today's runes.");
      if (event.type === "materials_delivered") app.toast(`You bought ${event.amount} × ${holdings.shop.materials[event.material]?.name ?? event.material}.`);
      if (event.type === "starter_pack_taken") openPack(root, "Starter pack", [...new Set(event.cards)].map((id) => holdings.card(id)), known);
      if (event.type === "pull_delivered") {
        const title = holdings.shop.banners.find((banner) => banner.id === event.banner)?.name ?? event.banner;
        openPack(root, title, event.cards.map((/** @type {{card: number}} */ drawn) => holdings.card(drawn.card)), known);
        holdings.readShop().then(draw);
      }
    }
    known = new Set(holdings.album.cards.map((each) => each.card));
    draw();
  };
  render(root, page);
  draw();
  // The secret's hash must be out before the first pull.
  if (holdings.album.seed_hash === null) app.client.send("album", { type: "open_album" });
  return holdings.close;
}
