// What each stat, unit and formation means. The figures are the content's and the view's.

/** @import { Content, Unit, UnitType, View } from "./types.js" */

import { h, words } from "../../helpers.js";

export const FORMATIONS = {
  column: { name: "Column", tip: "Only the two units at the heads of the columns strike. Those behind them use their specials." },
  three_wide: { name: "Three wide", tip: "The three units of each front rank strike. Those behind them use their specials." },
  wall: { name: "Wall", tip: "Every unit strikes the one opposite. Only a unit with nobody opposite uses its special." },
};

/** @param {View["terms"]} terms */
export function termsTip({ formation, archer_range, quiet_limit }) {
  const reach = archer_range ? `Shots reach ${archer_range} places.` : "Shots reach any enemy.";
  return `${FORMATIONS[formation].tip} ${reach} After ${quiet_limit} turns in a row in which nobody falls, it is a draw.`;
}

/** @param {UnitType} type @param {Content} content @returns {[name: string, value: number, tip: string][]} */
export const statsOf = ({ hp, attack, defence }, { rules }) => [
  ["HP", hp, "Hit points: the damage that it can take. It falls at 0."],
  ["Attack", attack, "The damage of its blow at the front, before the enemy's defence."],
  ["Defence", defence, `The percentage that is taken off each blow or shot at it, up to ${rules.defence_cap}.`],
];

/** @param {UnitType} type */
export function talent({ special, wears_ups }) {
  if (!special) return wears_ups ? "Wears gear that a neighbour hands it" : "Has no special";
  const does = {
    equip: "hands gear to a knight beside it",
    shoot: `shoots with an attack of ${special.attack}`,
    heal: `heals a neighbour by ${special.hp}`,
    clone: "clones a neighbour",
  };
  return `${special.chance}%: ${does[special.type]}`;
}

/** @param {UnitType} type */
export function talentTip({ special, healable, clonable }) {
  const when = special ? `It has this chance in each turn in which it has no enemy to strike.` : "It acts only at the front.";
  return `${when} It ${healable ? "can" : "can't"} be healed, and ${clonable ? "can" : "can't"} be cloned.`;
}

/** @param {string} up @param {Content} content */
export function gear(up, { ups }) {
  const gains = Object.entries(ups[up] ?? {}).filter(([, points]) => points);
  return `${words(up)} (${gains.map(([stat, points]) => `+${points} ${stat}`).join(", ")})`;
}

/** @param {Unit} unit @param {string[]} lastTurn What the last turn did to it. @param {Content} content */
export function unitTip({ id, kind, name, hp, max_hp, attack, defence, ups }, lastTurn, content) {
  const lines = [
    `${hp} of ${max_hp} hit points. It strikes for ${attack}, and its defence is ${defence}%.`,
    `${talent(content.units[kind])}.`,
    ups.length > 0 && `These figures include its gear: ${ups.map((up) => gear(up, content)).join(", ")}.`,
    lastTurn.length > 0 && `In the last turn, it ${lastTurn.join(" and ")}.`,
  ];
  return [h("strong", null, `${name} ${id}`), lines.map((line) => line && h("div", null, line))];
}
