// What each stat, ability and step of the damage means. The figures are the content's.

import { signed } from "../../helpers.js";

/** @type {[label: string, field: string, tip: string][]} */
export const STATS = [
  ["Attack", "attack", "The damage that its attack begins with. Factions, the land and the target's defence then change it."],
  ["Defence", "defence", "Taken off the damage of each attack on it."],
  ["Move", "movement", "What it may spend in one move. Each cell that it enters has a cost."],
  ["Range", "range", "How many cells away it can attack, in a straight line. A diagonal neighbour needs a range of 2."],
];

/** @type {Record<string, string>} */
export const STEPS = {
  base_attack: "The attacker's own attack.",
  faction_factor: "Each faction is strong against one other, and weak against one.",
  terrain_attack: "What the land under the attacker gives its faction.",
  synergy: "For each ally that stands right beside the attacker.",
  attack_modifiers: "The attacker's passing boosts and handicaps.",
  defence: "The target's own defence.",
  defence_modifiers: "The target's passing boosts and handicaps.",
  terrain_defence: "The cover that the target's cell gives it.",
  abilities: "What the two units' abilities add or take away.",
  minimum: "An attack always does some damage.",
};

export const STUNNED = "It can neither move nor attack until its next turn has ended.";

/** @typedef {{name: string, terrain?: string, amount?: number}} Ability */

/** @param {Ability} ability @param {import("./scene.js").Unit} unit @returns {string | undefined} */
export function abilityTip({ name, terrain, amount }, unit) {
  return {
    flight: "It pays 1 for any cell, and passes over other units.",
    ignore_cover: `Its attacks ignore the defence that ${terrain} gives.`,
    rebirth: unit.revivals ? "It has risen once, and can't again." : `The first time that it falls, it rises with ${amount}% of its HP.`,
  }[name];
}

/** @param {{stat: string, amount: number, last_turn: number}} modifier @param {number} turn */
export function modifierTip({ stat, amount, last_turn }, turn) {
  const more = last_turn - turn;
  return `Its ${stat} is changed by ${signed(amount)}, for this turn${more > 0 ? ` and ${more} more` : ""}. Such luck comes at random.`;
}

/** @param {{against?: Record<string, number>, synergy?: number}} faction */
export function factionTip({ against = {}, synergy }) {
  const factors = Object.entries(against).map(([other, percent]) => `${percent}% against ${other}`);
  const beside = synergy ? ` It gets ${signed(synergy)} for each ally right beside it.` : "";
  return `${factors.length ? `Its attack counts ${factors.join(", and ")}.` : "It fights all factions alike."}${beside}`;
}
