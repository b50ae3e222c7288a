// Both sides of the table, and the hand.

/** @import { Turn } from "./turn.js" */
/** @import { Focus, Side, Unit, View } from "./types.js" */
/** @typedef {{view: View, turn: Turn, act: (deed: () => void) => () => void}} Scene */

import { h, number, words } from "../../helpers.js";
import { cardArt, emblem } from "./art.js";
import { cardFace, cardLabel, statLine } from "./card.js";

/** @param {View} view @param {number} seat */
export const sideName = (view, seat) => (view.seat === null ? `Seat ${seat}` : view.seat === seat ? "You" : "Opponent");

/** @param {string} kind @param {number} value @param {number} [most] @param {string} [text] */
function meter(kind, value, most = 0, text = "") {
  const full = most > 0 ? Math.min(Math.max(value / most, 0), 1) : 0;
  return h("span", { class: `duel-meter ${kind}`, vars: { "--full": full } }, text);
}

/** The props of a button that selects something, and lets it go again. @param {Scene} scene @param {Focus} focus */
function selecting({ turn, act }, focus) {
  const key = Object.values(focus).join(":"), isOn = key === Object.values(turn.focus ?? {}).join(":");
  return { type: "button", "data-key": key, "aria-pressed": String(isOn), onclick: act(() => turn.select(isOn ? null : focus)) };
}

/** @param {Unit} unit */
function conditions(unit) {
  const statuses = unit.statuses.map(({ effect }) =>
    effect.do === "poison" ? "Poisoned" : `${(effect.amount ?? 0) < 0 ? "−" : "+"}${effect.stat}`);
  return [...(unit.charged ? ["Charged"] : []), ...new Set(statuses)];
}

/** @param {Unit} unit */
function unitTile(unit) {
  const { card } = unit;
  return [
    cardArt(card),
    h("span", { class: "duel-tags" }, ...conditions(unit).map((text) => h("span", {}, text))),
    h("span", { class: "duel-gear" }, ...unit.gear.map((worn) => h("span", { title: worn.card.name }, cardArt(worn.card)))),
    h("span", { class: "duel-unit-name" }, card.name),
    meter("hp", unit.hp, card.hp, number(unit.hp)),
    h("span", { class: "duel-pools" }, meter("stamina", unit.stamina, card.stamina), card.fp ? meter("fp", unit.fp, card.fp) : null),
    statLine(unit.stats),
  ];
}

/** @param {Scene} scene @param {number} seat @param {number} slot @param {Unit | null} unit */
function slotButton(scene, seat, slot, unit) {
  const { view, turn, act } = scene, at = `${seat}:${slot}`, isOwn = seat === view.seat;
  const answer = turn.question?.answers.find((each) => each.at === at);
  const order = isOwn && unit ? turn.orderOf(slot) : undefined;
  const isIdle = isOwn && turn.idle.includes(slot);
  const tag = answer?.label ?? (order ? `${words(order.action)}${order.target == null ? "" : ` → ${order.target}`}` : isIdle ? "No order" : "");
  const holds = unit ? [unit.card.name, `${unit.hp} HP`, ...conditions(unit)].join(", ") : "empty";
  return h("button", {
    ...selecting(scene, { on: "unit", seat, slot }),
    ...(answer && { onclick: act(answer.take) }),
    class: `duel-slot${unit ? " filled" : ""}${answer ? " answer" : ""}${isIdle ? " idle" : ""}`,
    dataset: { at, ...(unit && { rarity: unit.card.rarity }) },
    disabled: !unit && !answer,
    "aria-label": `${sideName(view, seat)}, slot ${slot}: ${holds}${tag && `. ${tag}`}`,
  },
  ...(unit ? unitTile(unit) : [emblem("seal")]),
  h("span", { class: "duel-slot-number" }, String(slot)),
  tag ? h("span", { class: "duel-order" }, tag) : null);
}

/** @param {Scene} scene @param {number} seat @param {Side} side */
function strip(scene, seat, side) {
  const { view } = scene, support = side.support?.card;
  const pile = (/** @type {"support" | "erdtree" | "deck"} */ on, /** @type {Node} */ icon, /** @type {string} */ value, isOpen = true) =>
    h("button", { ...selecting(scene, { on, seat }), class: `duel-pile ${on}`, disabled: !isOpen },
      icon, h("span", {}, h("small", {}, words(on)), " ", h("b", {}, value)));
  const state = view.ending ? "" : side.has_planned ? "Plan sealed" : view.active === seat ? "To play" : "";
  return h("div", { class: "duel-strip" },
    h("div", { class: "duel-life", dataset: { at: String(seat) } },
      h("span", { class: "duel-who" }, h("b", {}, sideName(view, seat)), state ? h("em", {}, state) : null,
        h("small", {}, `Hand ${side.hand_size} · Won ${number(side.winnings)} · Loot ${number(side.loot)}`)),
      meter("life", side.life, view.stake, `${number(side.life)} runes`)),
    pile("support", support ? cardArt(support) : emblem("bell"), support?.name ?? "None", Boolean(support)),
    pile("erdtree", emblem("tree"), String(side.erdtree.length)),
    pile("deck", emblem("seal"), String(side.deck_size), seat === view.seat));
}

/** @param {Scene} scene @param {number} seat @param {boolean} isNear */
export function sideOf(scene, seat, isNear) {
  const side = scene.view.sides[seat];
  if (!side) return null;
  const field = h("div", { class: "duel-field" }, ...side.field.map((unit, slot) => slotButton(scene, seat, slot, unit)));
  const parts = [strip(scene, seat, side), field];
  return h("section", { class: `duel-side ${isNear ? "near" : "far"}`, "aria-label": sideName(scene.view, seat) }, ...(isNear ? parts.reverse() : parts));
}

/** Copies of a card lie in one pile. @param {Scene} scene */
export function handOf(scene) {
  const { view, turn } = scene, hand = view.own?.hand ?? [];
  const cards = [...new Map(hand.map((card) => [card.id, card])).values()].map((card) => {
    const copies = hand.filter((each) => each.id === card.id).length, isPlayable = turn.deploymentsOf(card.id).length > 0;
    return h("button", {
      ...selecting(scene, { on: "hand", card: card.id }),
      class: `duel-held${isPlayable ? " playable" : ""}`,
      "aria-label": `${cardLabel(card)}${copies > 1 ? `, ${copies} copies` : ""}${isPlayable ? ", playable" : ""}`,
    }, cardFace(card), copies > 1 ? h("span", { class: "duel-copies" }, `×${copies}`) : null);
  });
  return h("div", { class: `duel-hand${turn.isOpen ? " open" : ""}`, role: "group", "aria-label": "Your hand" }, ...cards);
}
