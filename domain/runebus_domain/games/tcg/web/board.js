// Both sides of the table, and the hand.

/** @import { Card, Focus, Scene, Side, Status, Unit } from "./types.js" */

import { explain, h, number, signed, words } from "../../helpers.js";
import { cardArt, emblem } from "./art.js";
import { cardFace, cardLabel, cardText, statLine } from "./card.js";
import { ERDTREE, KINDS, LOOT, STATS } from "./terms.js";
import { isUnit } from "./turn.js";

const IN_BUTTON = { focusable: false };

/** @param {Scene} scene @param {number} seat */
export const sideName = ({ view, table }, seat) => (view.seat === seat ? "You" : table.nameOfSeat(seat));

/** Loot is mentioned only where runes move. @param {Scene} scene @param {Card} card */
export const textOf = ({ isStaked }, card) =>
  cardText(isStaked ? card : { ...card, text: card.text?.replace(/ ?Drops [\d,]+ runes\./, "") });

/** @param {Status} status */
export function statusText({ source, effect: { stat, amount = 0 }, until }) {
  const change = stat ? `${signed(amount)}${["negation", "guard"].includes(stat) ? "%" : ""} ${stat}` : `${amount} poison damage a round`;
  return `${change} from ${source.name}, through round ${until}.`;
}

/** @param {string} kind @param {number} value @param {number} [most] @param {string} [text] */
function meter(kind, value, most = 0, text = "") {
  const full = most > 0 ? Math.min(Math.max(value / most, 0), 1) : 0;
  return h("span", { class: `duel-meter ${kind}`, vars: { "--full": full } }, text);
}

/** @param {Unit} unit @param {"hp" | "stamina" | "fp"} pool @param {string} [text] */
const poolOf = (unit, pool, text) =>
  explain(meter(pool, unit[pool], unit.card[pool], text), `${unit[pool]} of ${unit.card[pool]}. ${STATS[pool]}`, IN_BUTTON);

/** The props of a button that selects something, and lets it go again. @param {Scene} scene @param {Focus} focus */
function selecting({ turn, act }, focus) {
  const key = Object.values(focus).join(":"), isOn = key === Object.values(turn.focus ?? {}).join(":");
  return { type: "button", "data-key": key, "aria-pressed": isOn, onclick: act(() => turn.select(isOn ? null : focus)) };
}

/** A screen reader hears `label` in place of the button's bare numbers. @param {string} label @param {HTMLButtonElement} button */
function spoken(label, button) {
  for (const part of button.children) part.ariaHidden = "true";
  button.append(h("span", { class: "visually-hidden" }, label));
  return button;
}

/** Each mark on a unit, with what it means. @param {Unit} unit */
function conditions(unit) {
  const marks = new Map(unit.charged ? [["Charged", "It can make a heavy attack. Any other order loses the charge."]] : []);
  for (const status of unit.statuses) {
    const { stat, amount = 0 } = status.effect, mark = stat ? `${amount < 0 ? "−" : "+"}${stat}` : "Poison";
    marks.set(mark, `${marks.get(mark) ?? ""}\n${statusText(status)}`.trim());
  }
  return [...marks];
}

/** @param {Scene} scene @param {Unit} unit */
function unitTile(scene, unit) {
  const { card } = unit;
  return [
    cardArt(card),
    h("span", { class: "duel-tags" }, conditions(unit).map(([mark, meaning]) => explain(h("span", {}, mark), meaning, IN_BUTTON))),
    h("span", { class: "duel-gear" }, unit.gear.map((worn) =>
      explain(h("span", { dataset: { gear: worn.card.name } }, cardArt(worn.card)), () => reading(scene, worn.card), IN_BUTTON))),
    h("span", { class: "duel-unit-name" }, card.name),
    poolOf(unit, "hp", number(unit.hp)),
    h("span", { class: "duel-pools" }, poolOf(unit, "stamina"), card.fp ? poolOf(unit, "fp") : null),
    statLine(unit.stats),
  ];
}

/** A card in a tip. @param {Scene} scene @param {Card} card @param {string | null} [warning] */
const reading = (scene, card, warning) =>
  [h("h3", {}, card.name), warning && h("p", { class: "duel-why" }, warning), textOf(scene, card)];

/** @param {Scene} scene @param {number} seat @param {number} slot @param {Unit | null} unit */
function slotButton(scene, seat, slot, unit) {
  const { view, turn, act, table } = scene, at = `${seat}:${slot}`, isOwn = seat === view.seat;
  const answer = turn.question?.answers.find((each) => each.at === at);
  const refused = !answer && turn.question?.moveAt?.(seat, slot);
  const order = isOwn && unit ? turn.orderOf(slot) : undefined;
  const isIdle = isOwn && turn.idle.includes(slot);
  const tag = answer?.label ?? (order ? `${words(order.action)}${order.target == null ? "" : `→${order.target}`}` : isIdle ? "No order" : "");
  const holds = unit ? [unit.card.name, `${unit.hp} HP`, ...conditions(unit).map(([mark]) => mark)].join(", ") : "empty";
  const choice = selecting(scene, { on: "unit", seat, slot }), isOff = !answer && (!unit || (!!refused && !choice["aria-pressed"]));
  const button = spoken(`${sideName(scene, seat)}, slot ${slot}: ${holds}${tag && `. ${tag}`}`, h("button", {
    ...choice,
    onclick: answer ? act(answer.take) : isOff ? null : choice.onclick,
    class: ["duel-slot", unit && "filled", answer && "answer", isIdle && "idle"],
    dataset: { at, rarity: unit?.card.rarity },
    "aria-disabled": isOff,
  },
  unit ? unitTile(scene, unit) : emblem("seal"),
  h("span", { class: "duel-slot-number" }, String(slot)),
  tag && h("span", { class: "duel-order" }, tag)));

  if (refused && isOff) {
    // Wherever the slot is touched, the reason comes before what its parts mean.
    for (const part of button.querySelectorAll("[data-explains]")) part.removeAttribute("data-explains");
    return explain(button, () => table.whyNot(refused));
  }
  if (answer || choice["aria-pressed"]) return button;
  const plan = order ? `Its secret order: ${turn.orderText(slot) ?? tag}.` : isIdle ? "It has no order yet. Choose it to give it one." : null;
  return explain(button, unit
    ? () => [h("h3", {}, unit.card.name), h("p", {}, plan ?? "Choose it to read its stats and moves.")]
    : `Slot ${slot} is empty. A unit here would face the opposite slot and those beside it.`);
}

/** @param {Scene} scene @param {number} seat @param {Side} side */
function lifeOf(scene, seat, side) {
  const { view, isStaked } = scene;
  const state = view.ending ? "" : side.has_planned ? "Plan sealed" : view.active === seat ? "To play" : "";
  const life = `${isStaked ? "Life, in staked runes. Each one lost goes to the opponent." : "Life."} An attack with no unit in reach hits it. At 0, the duel is lost.`;
  return h("div", { class: "duel-life", dataset: { at: String(seat) } },
    h("span", { class: "duel-who" }, h("b", {}, sideName(scene, seat)), state && h("em", {}, state)),
    explain(meter("life", side.life, view.stake, `${number(side.life)} ${isStaked ? "runes" : "life"}`), life));
}

/** @param {Scene} scene @param {number} seat @param {Side} side */
function strip(scene, seat, side) {
  const { view, table, isStaked } = scene, support = side.support?.card, isOwn = seat === view.seat;
  /** @param {string} name @param {Node} icon @param {string | number} value @param {Parameters<typeof explain>[1]} meaning @param {Focus | false} focus */
  const pile = (name, icon, value, meaning, focus) =>
    explain(h(focus ? "button" : "span", { ...(focus && selecting(scene, focus)), class: ["duel-pile", name] },
      icon, h("span", {}, h("small", {}, words(name)), " ", h("b", {}, value))), meaning);
  const lastCard = "A player with no card in deck or hand loses at once.";
  return h("div", { class: "duel-strip" },
    lifeOf(scene, seat, side),
    pile("support", support ? cardArt(support) : emblem("bell"), support?.name ?? "None",
      support ? () => reading(scene, support) : KINDS.support[1], !!support && { on: "support", seat }),
    pile("erdtree", emblem("tree"), side.erdtree.length, ERDTREE, { on: "erdtree", seat }),
    pile("hand", emblem("gauntlet"), side.hand_size, `The cards in hand, which the opponent can't see. ${lastCard}`, false),
    pile("deck", emblem("seal"), side.deck_size, `The cards left to draw, ${table.content.rules.draw} each turn. ${lastCard}`, isOwn && { on: "deck", seat }),
    isStaked && h("p", { class: "duel-gains" },
      explain(h("span", {}, `Won ${number(side.winnings)}`), "The runes taken from the opponent's life. They are paid when the duel ends, and heal nobody."),
      " · ", explain(h("span", {}, `Loot ${number(side.loot)}`), LOOT)));
}

/** @param {Scene} scene @param {number} seat @param {boolean} isNear */
export function sideOf(scene, seat, isNear) {
  const side = scene.view.sides[seat];
  if (!side) return null;
  const mat = scene.mats[seat];
  const field = h("div", { class: ["duel-field", mat && "has-mat"], vars: { mat } }, ...side.field.map((unit, slot) => slotButton(scene, seat, slot, unit)));
  const parts = [strip(scene, seat, side), field];
  return h("section", { class: `duel-side ${isNear ? "near" : "far"}`, "aria-label": sideName(scene, seat) }, ...(isNear ? parts.reverse() : parts));
}

/** Why a card in the hand can't be played, or that playing it loses. @param {Scene} scene @param {Card} card */
export async function warningFor({ turn, table, view }, card) {
  if (table.readOnly || view.ending) return null;
  const [move] = turn.deploymentsOf(card.id);
  return move ? table.cautionFor(move) : table.whyNot(turn.usualMove(card));
}

/** Copies of a card lie in one pile. @param {Scene} scene */
export function handOf(scene) {
  const { view, turn, table } = scene, hand = view.own?.hand ?? [];
  const cards = [...new Map(hand.map((card) => [card.id, card])).values()].map((card) => {
    const copies = hand.filter((each) => each.id === card.id).length, [move] = turn.deploymentsOf(card.id);
    const loses = !!move && table.cautionFor(move) !== null, isPlayable = !!move && !loses;
    const choice = selecting(scene, { on: "hand", card: card.id });
    const label = [cardLabel(card), copies > 1 && `${copies} copies`, isPlayable && "playable", loses && "playing it loses"];
    const button = spoken(label.filter(Boolean).join(", "), h("button", {
      ...choice,
      class: ["duel-held", isPlayable && "playable", loses && "loses", isUnit(card) && "unit"],
    }, cardFace(card), copies > 1 && h("span", { class: "duel-copies" }, `×${copies}`), loses && h("span", { class: "duel-order" }, "Last card")));
    // The panel has all this for the chosen card, and a tip would hide the slots.
    return choice["aria-pressed"] ? button : explain(button, async () => reading(scene, card, await warningFor(scene, card)));
  });
  // Units come first, since a phone shows only a few cards.
  const inOrder = [true, false].flatMap((isFirst) => cards.filter((card) => card.classList.contains("unit") === isFirst));
  return h("div", { class: `duel-hand${turn.isOpen ? " open" : ""}`, role: "group", "aria-label": "Your hand" }, inOrder);
}
