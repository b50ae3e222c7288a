// Beside the table: the question being asked, and all that is known of what is selected.

/** @import { Answer, Card, Named, Scene, Unit } from "./types.js" */

import { explain, h, words } from "../../helpers.js";
import { cardArt } from "./art.js";
import { statusText, textOf, warningFor } from "./board.js";
import { STATS, actionText } from "./terms.js";

/** @param {string} title @param {string[]} lines */
function listing(title, lines) {
  return lines.length ? h("div", { class: "duel-list" }, h("h3", {}, title), h("ul", {}, ...lines.map((line) => h("li", {}, line)))) : null;
}

/** @param {Named[]} cards */
export function tally(cards) {
  const names = cards.map((card) => card.name).sort();
  return [...new Set(names)].map((name) => `${names.filter((each) => each === name).length} × ${name}`);
}

/** @param {Scene} scene @param {Unit} unit */
function unitFacts(scene, unit) {
  const pools = /** @type {const} */ (["hp", "stamina", "fp"]).map((pool) => [pool, `${unit[pool]}/${unit.card[pool] ?? 0}`]);
  const stats = Object.entries(unit.stats).map(([name, value]) => [name, `${value}${["negation", "guard"].includes(name) ? "%" : ""}`]);
  return [
    h("dl", { class: "duel-facts" }, [...pools, ...stats].map(([name, value]) =>
      explain(h("div", {}, h("dt", {}, name.length > 2 ? words(name) : name.toUpperCase()), h("dd", {}, value)), STATS[name]))),
    listing("Effects", unit.statuses.map(statusText)),
    ...unit.gear.map((worn) =>
      h("details", {}, h("summary", {}, `${words(worn.place)}: ${worn.card.name}${worn.active === false ? " (effects ended)" : ""}`), textOf(scene, worn.card))),
  ];
}

/** A line that is filled in when the server has answered. @param {Promise<string | null>} answer */
function reason(answer) {
  const line = h("p", { class: "duel-why", role: "status" });
  answer.then((text) => (line.textContent = text));
  return line;
}

/** @param {Scene} scene @returns {{title: string, card?: Card, why?: Node, body: Array<Node | null>} | null} */
function subject(scene) {
  const { view, table, turn: { focus } } = scene;
  if (!focus) return null;
  const ofCard = (/** @type {Card} */ card, /** @type {Array<Node | null>} */ more = []) =>
    ({ title: card.name, card, body: [...more, textOf(scene, card)] });
  if (focus.on === "hand") {
    const card = view.own?.hand.find((each) => each.id === focus.card);
    return card ? { ...ofCard(card), why: reason(warningFor(scene, card)) } : null;
  }
  const side = view.sides[focus.seat];
  if (focus.on === "unit") {
    const unit = side?.field[focus.slot];
    return unit ? ofCard(unit.card, unitFacts(scene, unit)) : null;
  }
  if (focus.on === "support") {
    const support = side?.support;
    return support ? ofCard(support.card, [support.until ? h("p", {}, `It stands through round ${support.until}.`) : null]) : null;
  }
  const cards = (focus.on === "deck" ? view.own?.deck : side?.erdtree) ?? [];
  const list = listing(focus.on === "deck" ? "Left to draw, in no order" : "Spent cards", tally(cards));
  const whose = focus.seat === view.seat ? "Your" : `${table.nameOfSeat(focus.seat)}'s`;
  return { title: `${whose} ${focus.on === "deck" ? "deck" : "Erdtree"}`, body: [list ?? h("p", {}, "No cards.")] };
}

/** @param {Scene} scene @param {Answer} answer */
function answerButton({ table, act }, { label, note, action, pressed, take, refused }) {
  const meaning = actionText(action ?? "", table.content.rules);
  const button = h("button", {
    type: "button",
    class: ["button", !refused && "answer"],
    "data-key": `answer:${label}`,
    "aria-pressed": pressed,
    "aria-disabled": !!refused,
    onclick: take && act(take),
  }, label, note && h("small", {}, note));
  return explain(button, refused ? async () => [h("p", { class: "duel-why" }, await table.whyNot(refused)), h("p", {}, meaning)] : meaning);
}

/** @param {Scene} scene */
function asking(scene) {
  const { question } = scene.turn;
  return question && h("div", { class: "duel-question", role: "group", "aria-label": question.text },
    h("h3", {}, question.text), question.help && h("p", { class: "duel-help" }, question.help),
    question.answers.filter((answer) => !answer.at).map((answer) => answerButton(scene, answer)));
}

/** @param {Scene} scene @param {{blows: string[], revealed: string[]}} news */
export function panelOf(scene, news) {
  const { turn, act } = scene, shown = subject(scene);
  const props = { class: ["duel-panel", shown && "chosen"], role: "group", "aria-label": "Details", tabindex: 0 };
  if (shown) {
    return h("div", { ...props, dataset: { rarity: shown.card?.rarity ?? "" } },
      h("header", {}, shown.card && cardArt(shown.card), h("h2", {}, shown.title),
        h("button", { type: "button", class: "duel-close", "aria-label": "Put it down", onclick: act(() => turn.select(null)) }, "×")),
      shown.why, asking(scene), shown.body);
  }
  const help = turn.isOpen
    ? "Choose a raised card to deploy it, and one of your units to give it a secret order. Then seal your plan."
    : "Choose any card or unit to read it.";
  return h("div", props, h("p", { class: "duel-help" }, help),
    listing("Your plan", [...turn.orders.values()].map((order) => order.label)),
    listing("The hand that you were shown", news.revealed),
    listing("The last showdown", news.blows));
}
