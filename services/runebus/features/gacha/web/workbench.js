// One card up close, with what can be done to it. The server judges each deed, and its refusal is shown here.

/** @import { Message } from "./types.js" */
/** @import { Holdings } from "./holdings.js" */

import { button, h, render } from "../../helpers.js";
import { cardFace, cardText } from "./faces.js";
import { openDialog, runes, whyCancelled } from "./holdings.js";

/** @param {Message} event @returns {string} */
function newsOf(event) {
  if (event.type === "cards_sold") return `Sold ${event.copies} for ${runes(event.price)}.`;
  if (event.type === "card_starred") return `It now has ${event.stars} star${event.stars === 1 ? "" : "s"}.`;
  if (event.type === "card_upgraded") return `It is now level ${event.level}.`;
  return event.type === "order_cancelled" ? whyCancelled(event) : "";
}

/** Returns the function that draws it again. @param {HTMLElement} root @param {Holdings} holdings @param {number} id */
export function openWorkbench(root, holdings, id) {
  const dialog = openDialog(root, "workbench", holdings.card(id).name);
  const body = h("div", { class: "workbench-body" }), news = h("p", { class: "workbench-news", role: "status" });
  const amount = h("input", { type: "number", min: 1, value: 1, required: true, "aria-label": "Copies to sell" });
  const tell = (/** @type {string} */ text) => void (news.textContent = text);
  const send = (/** @type {Message} */ command) => holdings.send("album", command, tell);
  const deed = (/** @type {string} */ title, /** @type {string} */ line, /** @type {unknown[]} */ ...controls) =>
    h("section", { class: "workbench-deed" }, h("div", null, h("h3", null, title), h("p", { class: "muted" }, line)), h("div", { class: "row" }, controls));

  function starring() {
    const { stars } = holdings.owned(id), costs = holdings.album.star_costs, cost = costs[stars];
    const title = `Stars ${"★".repeat(stars)}${"☆".repeat(costs.length - stars)}`, gain = holdings.rules.star_percent;
    if (cost === undefined) return deed(title, "It has every star.");
    if (!holdings.card(id).dupl) return deed(title, "You can own only one, so it has no duplicates to use.");
    return deed(title, `The next uses up ${cost} duplicate${cost === 1 ? "" : "s"}${gain ? `, and adds ${gain}% in a duel` : ""}.`,
      button("star", "Star up", () => send({ type: "star_up", card: id })));
  }

  function upgrading() {
    const { shop, album, rules } = holdings, { level } = holdings.owned(id), costs = shop.upgrades[holdings.card(id).takes ?? ""];
    if (!costs) return null;
    const title = `Level ${level} of ${costs.length}`, cost = costs[level];
    if (!cost) return deed(title, "It can go no higher.");
    const needs = Object.entries(cost.materials ?? {}).map(([material, need]) => ({ ...shop.materials[material], material, need, held: album.materials[material] ?? 0 }));
    const prices = [...(cost.runes ? [runes(cost.runes)] : []), ...needs.map(({ name, need, held }) => `${need} × ${name} (you have ${held})`)];
    const disabled = album.orders.some((order) => order.card === id || order.material);
    return deed(title, `The next costs ${prices.join(" and ")}${rules.level_percent ? `, and adds ${rules.level_percent}% in a duel` : ""}.`,
      needs.filter(({ need, held }) => held < need).map(({ material, need, held, price }) =>
        button(material, `Buy ${need - held} for ${runes((need - held) * price)}`,
          () => send({ type: "buy_materials", material, amount: need - held }), { disabled })),
      button("upgrade", "Upgrade", () => send({ type: "upgrade_card", card: id }), { disabled }));
  }

  function selling() {
    const price = holdings.card(id).sell_price, { copies } = holdings.owned(id), needed = holdings.album.in_decks[id] ?? 0;
    if (price === null) return deed("Sell", "This card can't be sold.");
    const spare = Math.max(copies - needed, 0), line = `${runes(price)} each.${needed ? ` Your decks need ${needed}.` : ""}`;
    amount.max = String(spare);
    const sell = () => amount.reportValidity() && send({ type: "sell_cards", card: id, copies: amount.valueAsNumber });
    return deed("Sell", line, spare > 0 && amount, button("sell", "Sell", sell, { disabled: !spare }));
  }

  /** @param {Message[]} events */
  function draw(events) {
    const card = holdings.card(id), { copies } = holdings.owned(id);
    for (const line of events.map(newsOf).filter(Boolean)) tell(line);
    render(body,
      h("div", { class: "workbench-face" }, cardFace(card)),
      h("div", null, h("h2", null, card.name), h("p", { class: "badge gold" }, `You own ${copies}`), cardText(card)),
      copies > 0 && h("div", { class: "workbench-deeds" }, starring(), upgrading(), selling()));
  }

  const close = button("close", "Close", () => dialog.close());
  dialog.append(body, h("footer", null, news, close));
  draw([]);
  close.focus({ preventScroll: true });
  return (/** @type {Message[]} */ events) => dialog.open && draw(events);
}
