// Beside the table: the question being asked, and all that is known of what is selected.

/** @import { Scene } from "./board.js" */
/** @import { Card, Named, Unit } from "./types.js" */

import { h, words } from "../../helpers.js";
import { cardArt } from "./art.js";
import { sideName } from "./board.js";
import { cardText } from "./card.js";

/** @param {string} title @param {string[]} lines */
function listing(title, lines) {
  return lines.length ? h("div", { class: "duel-list" }, h("h4", {}, title), h("ul", {}, ...lines.map((line) => h("li", {}, line)))) : null;
}

/** @param {Named[]} cards */
export function tally(cards) {
  const names = cards.map((card) => card.name).sort();
  return [...new Set(names)].map((name) => `${names.filter((each) => each === name).length} × ${name}`);
}

/** @param {Unit} unit */
function unitFacts(unit) {
  const { card } = unit;
  const facts = [["HP", `${unit.hp}/${card.hp}`], ["Stamina", `${unit.stamina}/${card.stamina}`], ["FP", `${unit.fp}/${card.fp ?? 0}`],
    ...Object.entries(unit.stats).map(([name, value]) => [words(name), `${value}${["negation", "guard"].includes(name) ? "%" : ""}`])];
  return [
    h("dl", { class: "duel-facts" }, ...facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
    listing("Effects", unit.statuses.map(({ source, effect, until }) =>
      `${source.name}: ${effect.amount} ${effect.stat ?? effect.do}, to the end of round ${until}`)),
    ...unit.gear.map((worn) =>
      h("details", {}, h("summary", {}, `${words(worn.place)}: ${worn.card.name}${worn.active === false ? " (effects ended)" : ""}`), cardText(worn.card))),
  ];
}

/** @param {Scene} scene @returns {{title: string, card?: Card, body: Array<Node | null>} | null} */
function subject({ view, turn: { focus } }) {
  if (!focus) return null;
  const ofCard = (/** @type {Card | undefined} */ card, /** @type {Array<Node | null>} */ more = []) =>
    card ? { title: card.name, card, body: [...more, cardText(card)] } : null;
  if (focus.on === "hand") return ofCard(view.own?.hand.find((card) => card.id === focus.card));
  const side = view.sides[focus.seat];
  if (focus.on === "unit") {
    const unit = side?.field[focus.slot];
    return unit ? ofCard(unit.card, unitFacts(unit)) : null;
  }
  if (focus.on === "support") {
    return ofCard(side?.support?.card, [side?.support?.until ? h("p", {}, `Stands to the end of round ${side.support.until}.`) : null]);
  }
  const cards = (focus.on === "deck" ? view.own?.deck : side?.erdtree) ?? [];
  const list = listing(focus.on === "deck" ? "Left to draw, in no order" : "Spent cards", tally(cards));
  return { title: `${words(focus.on)} · ${sideName(view, focus.seat)}`, body: [list ?? h("p", {}, "No cards.")] };
}

/** @param {Scene} scene */
function asking({ turn: { question }, act }) {
  if (!question) return null;
  const buttons = question.answers.filter((answer) => !answer.at).map(({ label, note, pressed, take }) =>
    h("button", { type: "button", class: "button answer", "data-key": `answer:${label}`, "aria-pressed": pressed?.toString(), onclick: act(take) },
      label, note ? h("small", {}, note) : null));
  return h("div", { class: "duel-question", role: "group", "aria-label": question.text }, h("h4", {}, question.text), ...buttons);
}

/** @param {Scene} scene @param {{blows: string[], revealed: string[]}} news */
export function panelOf(scene, news) {
  const { turn, act } = scene, shown = subject(scene);
  if (shown) {
    return h("aside", { class: "duel-panel chosen", dataset: { rarity: shown.card?.rarity ?? "" } },
      h("header", {}, shown.card ? cardArt(shown.card) : null, h("h3", {}, shown.title),
        h("button", { type: "button", class: "duel-close", "aria-label": "Put it down", onclick: act(() => turn.select(null)) }, "×")),
      asking(scene), ...shown.body);
  }
  const help = turn.isOpen
    ? "Choose a raised card to deploy it, and one of your units to give it a secret order. Then seal your plan."
    : "Choose any card or unit to read it.";
  return h("aside", { class: "duel-panel" }, h("p", { class: "duel-help" }, help),
    listing("Your plan", [...turn.orders.values()].map((order) => order.label)),
    listing("The hand that you were shown", news.revealed),
    listing("The last showdown", news.blows));
}
