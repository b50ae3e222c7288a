// One card up close, with what can be done to it. The server says what each deed would change, or why it can't be done.

/** @import { Quote } from "../../wire.js" */
/** @import { Message } from "./types.js" */
/** @import { Holdings } from "./holdings.js" */

import { button, explain, h, number, refusalText, render, words } from "../../helpers.js";
import { action, counted, openDialog, percent, runes, whyCancelled } from "./controls.js";
import { cardFace, cardText, pips } from "./faces.js";

/** @param {Message} event @returns {string} */
function newsOf(event) {
  if (event.type === "cards_sold") return `Sold ${event.copies} for ${runes(event.price)}.`;
  if (event.type === "card_starred") return `It now has ${counted(event.stars, "star")}.`;
  if (event.type === "card_upgraded") return `It is now level ${event.level}.`;
  return event.type === "order_cancelled" ? whyCancelled(event) : "";
}

/** @param {Quote} quote */
const gains = ({ changes }) =>
  changes.length > 0 && h("ul", { class: "workbench-gains", "aria-label": "What it changes in a match" },
    changes.map(({ name, before, after }) => h("li", null, `${words(name)} ${number(before)} → `, h("b", null, number(after)))));

/** Returns the function that draws it again. @param {HTMLElement} root @param {Holdings} holdings @param {number} id */
export function openWorkbench(root, holdings, id) {
  const dialog = openDialog(root, "workbench", holdings.card(id).name);
  const about = h("div", { class: "workbench-body" }), deeds = h("div"), news = h("p", { class: "workbench-news", role: "status" });
  const amount = h("input", { type: "number", min: 1, value: 1, required: true, "aria-label": "Copies to sell" });
  const tell = (/** @type {string} */ text) => void (news.textContent = text);
  const spend = (/** @type {Message} */ command) => holdings.spend(command, tell);
  const [starUp, upgrade, sale] = ["star_up", "upgrade_card", "sell_cards"].map((type) => ({ type, card: id }));
  let drawings = 0;

  /** @param {string} title @param {string} tip @param {unknown[]} lines @param {unknown[]} controls */
  const deed = (title, tip, lines, ...controls) =>
    h("section", { class: "workbench-deed" }, h("div", null, h("h3", null, explain(h("span", null, title), tip)), lines), h("div", { class: "row" }, controls));
  const line = (/** @type {string} */ text) => h("p", { class: "muted" }, text);
  const whyNot = (/** @type {Quote} */ { refusal }) => refusal && h("p", { class: "workbench-why" }, refusalText(refusal));

  /** @param {string} key @param {string} label @param {string} tip @param {Quote} quote @param {() => unknown} act */
  const offer = (key, label, tip, { refusal }, act) => action(key, label, refusal ? refusalText(refusal) : tip, act, { isOff: !!refusal });

  /** @param {Quote} quote */
  function starring(quote) {
    const { stars } = holdings.owned(id), costs = holdings.album.star_costs, cost = costs[stars];
    const title = `Stars ${"★".repeat(stars)}${"☆".repeat(costs.length - stars)}`;
    const tip = `It has ${stars} of ${costs.length} stars. A star uses up duplicates, and makes every copy stronger for good.`;
    if (cost === undefined || quote.refusal?.code === "nothing_to_gain" || !holdings.card(id).dupl) return deed(title, tip, [whyNot(quote)]);
    return deed(title, tip, [line(`The next uses up ${counted(cost, "duplicate")}.`), gains(quote), whyNot(quote)],
      offer("star", "Star up", `Give up ${counted(cost, "duplicate")} for a star.`, quote, () => spend(starUp)));
  }

  /** @param {Quote} quote */
  function upgrading(quote) {
    const { shop, album, wallet } = holdings, { level } = holdings.owned(id), costs = shop.upgrades[holdings.card(id).takes ?? ""];
    if (!costs) return null;
    const title = `Level ${level} of ${costs.length}`, cost = costs[level], tip = "A level costs runes or materials, and makes every copy stronger for good.";
    if (!cost) return deed(title, tip, [whyNot(quote)]);
    const needs = Object.entries(cost.materials ?? {}).map(([material, need]) => ({ ...shop.materials[material], material, need, held: album.materials[material] ?? 0 }));
    const prices = [...(cost.runes ? [runes(cost.runes)] : []), ...needs.map(({ name, need, held }) => `${need} × ${name} (you have ${held})`)];
    const isWaiting = album.orders.some((order) => order.material);
    const purchases = needs.filter(({ need, held }) => held < need).map(({ material, name, need, held, price }) => {
      const order = { type: "buy_materials", material, amount: need - held }, total = order.amount * price;
      return action(material, `Buy ${order.amount} for ${runes(total)}`,
        isWaiting ? "Your order is on its way." : holdings.tipFor(order, `Buy the ${order.amount} × ${name} that you lack.`),
        () => spend(order), { isOff: isWaiting || total > wallet.available });
    });
    return deed(title, tip, [line(`The next costs ${prices.join(" and ") || "nothing"}.`), gains(quote), !purchases.length && whyNot(quote)],
      purchases, offer("upgrade", "Upgrade", `Raise it to level ${level + 1}.`, quote, () => spend(upgrade)));
  }

  /** @param {Quote} quote */
  function selling(quote) {
    const price = holdings.card(id).sell_price, { copies } = holdings.owned(id), needed = holdings.album.in_decks[id] ?? 0;
    const tip = "The shop buys copies for runes. The card keeps its stars and level, even with no copy left.";
    if (price === null) return deed("Sell", tip, [whyNot(quote)]);
    amount.max = String(copies);
    if (amount.valueAsNumber > copies) amount.value = "1";
    const sell = () => amount.reportValidity() && spend({ ...sale, copies: amount.valueAsNumber });
    return deed("Sell", tip, [line(`${runes(price)} each.${needed ? ` Your decks need ${needed}.` : ""}`), whyNot(quote)],
      copies > 1 && amount, offer("sell", "Sell", `Sell for ${runes(price)} each.`, quote, sell));
  }

  function whereFound() {
    const { obtainable, game } = holdings.shop, banners = holdings.shop.banners.filter((banner) => banner.game === game);
    const odds = banners.flatMap(({ name, cards }) => cards.filter(({ card }) => card === id).map((each) => `${percent(each.long_run_rate)} of the cards in ${name}`));
    if (odds.length) return `It is ${odds.join(", and ")}.`;
    if (!holdings.card(id).dupl && holdings.owned(id).copies) return "You can own only one, so no pack will give you another.";
    return obtainable.includes(id) ? "No banner that is on sale today holds it." : "No pack holds it.";
  }

  /** @param {Message[]} events */
  async function draw(events) {
    const card = holdings.card(id), { copies } = holdings.owned(id), drawing = ++drawings;
    for (const text of events.filter((event) => event.type === "order_cancelled" || event.game === holdings.otherGame).map(newsOf).filter(Boolean)) tell(text);
    render(about,
      h("div", { class: "workbench-face" }, cardFace(card)),
      h("div", { class: "workbench-title" }, h("h2", null, card.name),
        h("p", { class: "row" }, h("span", { class: "badge gold" }, `You own ${copies}`),
          explain(h("span", { class: "badge" }, pips(card.rarity), ` ${words(card.rarity)}`), holdings.aboutRarity(card.rarity))),
        line(whereFound())),
      h("div", { class: "workbench-text" }, cardText(card)));
    if (!copies) return render(deeds);
    try {
      const [star, level, sold] = await holdings.quotes(starUp, upgrade, sale);
      if (drawing === drawings) render(deeds, starring(star), upgrading(level), selling(sold));
    } catch (error) {
      tell(refusalText(error));
    }
  }

  const close = button("close", "Close", () => dialog.close());
  dialog.append(about, deeds, h("footer", null, news, close));
  draw([]);
  close.focus({ preventScroll: true });
  return (/** @type {Message[]} */ events) => dialog.open && draw(events);
}
