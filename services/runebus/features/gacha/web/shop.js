// The shop: what is free, unopened packs, the banners, materials, and the means to check a pull.

import { fillSlot, h, render, useStylesheet } from "../../helpers.js";
import { action, counted, heading, offer, runes, whyCancelled } from "./controls.js";
import { emblem } from "./faces.js";
import { Holdings } from "./holdings.js";
import { bannerPanel, showTimeLeft } from "./banner.js";
import { fairness } from "./fairness.js";
import { gameTabs } from "./games.js";
import { openPack } from "./opening.js";
import { cardPrize, prizesOf } from "./prizes.js";
import { unopenedPanel } from "./unopened.js";

await useStylesheet(new URL("shop.css", import.meta.url));

const COUNTDOWN_MS = 10_000;

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const holdings = await Holdings.open(app), proof = fairness(holdings), page = h("div", { class: "shop" });
  let known = new Set(holdings.album.cards.map((each) => each.card));

  // Other services draw in the slot, which stays while the rest is drawn again.
  const [above, slot, below] = [0, 1, 2].map(() => h("div", { class: "shop-part" }));
  const pulledFrom = () => [...holdings.shop.banners, ...holdings.shop.packs.flatMap((packs) => packs.opens_as ?? [])];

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
    render(above,
      heading("Shop", "Every chance is published, and every pull can be checked.", wallet), gameTabs(holdings, "shop"),
      shop.game && !album.starter_taken && offer(emblem("shield", 215), "Starter pack", `A whole deck of ${counted(shop.starter_cards, "card")}, ready to play. It is free, once.`,
        action("starter", "Take the starter pack", "Add its cards to your album, and its deck to your decks.", () => holdings.send("album", { type: "take_starter_pack" }), { primary: true })),
      wallet.claimable > 0 && offer(emblem("seed"), "Running low", "Your purse is nearly empty, so you can top it up for free.",
        action("claim", `Top up with ${runes(wallet.claimable)}`, "You can do this once a day, and only while you are running low.", () => holdings.send("wallet", { type: "claim_daily" }), { primary: true })),
      shop.packs.map((packs) => unopenedPanel(root, holdings, packs, pull)),
      h("div", { class: "shop-pair" }, shop.banners.filter(({ game }) => !game || game === shop.game).map((banner) => bannerPanel(root, holdings, banner, pull))));
    render(below, materials.length > 0 && [h("h2", null, "Materials for upgrades"), h("div", { class: "shop-pair" }, materials)], proof.panel());
    showTimeLeft(page, app.client.now());
    const odds = /** @type {HTMLDialogElement | null} */ (root.querySelector("dialog.odds"));
    if (odds && !pulledFrom().some(({ id }) => id === odds.dataset.banner)) (odds.close(), app.toast("That banner has ended."));
  }

  holdings.onChange = (events) => {
    for (const event of events) {
      if (event.type === "order_cancelled") app.toast(whyCancelled(event));
      if (event.type === "daily_claimed") app.toast("You have claimed today's runes.");
      if (event.type === "materials_delivered") app.toast(`You bought ${event.amount} × ${holdings.shop.materials[event.material]?.name ?? event.material}.`);
      // Another window may be showing another game, whose cards this one can't draw.
      if (event.cards?.length && event.game !== holdings.otherGame) continue;
      if (event.type === "starter_pack_taken" && event.cards.length)
        openPack(root, "Starter pack", event.cards.map((/** @type {number} */ id) => cardPrize(holdings.card(id))), known, holdings.address("decks"));
      if (event.type === "pull_delivered") {
        const banner = pulledFrom().find(({ id }) => id === event.banner);
        openPack(root, banner?.name ?? "Your pack", prizesOf(holdings, event, banner), known, holdings.address("decks"));
      }
    }
    known = new Set(holdings.album.cards.map((each) => each.card));
    draw();
  };
  render(page, above, slot, below);
  render(root, page);
  draw();
  const others = fillSlot("shop", slot, app);
  // The secret's hash must be out before the first pull.
  if (holdings.album.seed_hash === null) app.client.send("album", { type: "open_album" });
  const countdown = setInterval(() => showTimeLeft(page, app.client.now()), COUNTDOWN_MS);
  return () => (clearInterval(countdown), others.stop(), holdings.close());
}
