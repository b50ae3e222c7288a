// What the duel's words mean. A figure comes from the match's content.

/** @import { Rules } from "./types.js" */

/** By a stat's or a pool's name. @type {Record<string, string>} */
export const STATS = {
  hp: "HP: the damage that a unit can take. At 0 it is defeated.",
  stamina: "Stamina pays for attacks, dodges and blocks. Some returns after each round.",
  fp: "FP pays for spells and skills. Only effects restore it.",
  attack: "Attack: the strength of light and heavy attacks, and of skills.",
  magic: "Magic: the strength of spells.",
  defence: "Defence softens each blow, and weak blows the most.",
  negation: "Negation: the share of each blow's damage that is ignored.",
  poise: "Poise: a unit that takes more poise damage than this in a showdown is staggered, and loses its heavy attack.",
  guard: "Guard: the share of each blow's damage that a block stops.",
  recovery: "Recovery: the stamina that returns after each round.",
};

const WORN = "Equip it on a Class.";
const ARMOUR = `Armour protects its wearer. ${WORN}`;
const SPELL = `A spell, cast with FP. ${WORN}`;

/** By category: its name, and what such a card is for. @type {Record<string, [string, string]>} */
export const KINDS = {
  classes: ["Class", "A Class is a unit, and the only kind that can be equipped with weapons, armour, spells and items."],
  creatures: ["Creature", "A creature is a unit that fights with its own attacks, and wears no gear."],
  npcs: ["NPC", "An NPC is a unit that brings its own weapon and armour."],
  bosses: ["Boss", "A boss is a strong unit. To summon it you give up units of yours as tribute, and you can have only one."],
  spirits: ["Spirit", "A spirit is a unit that acts only while you have a Class on your field."],
  support: ["Support", "A support stands beside your field and helps without fighting. You can have one, and it doesn't use your summon."],
  weapons: ["Weapon", `A weapon replaces its wearer's attacks. ${WORN}`],
  ammunition: ["Ammunition", `A bow needs ammunition, and never uses it up. ${WORN}`],
  shields: ["Shield", `A shield lets its wearer block. ${WORN}`],
  helms: ["Helm", ARMOUR],
  chest: ["Chest armour", ARMOUR],
  legs: ["Leg armour", ARMOUR],
  gloves: ["Gloves", ARMOUR],
  talismans: ["Talisman", `A talisman gives a lasting effect. ${WORN}`],
  sorceries: ["Sorcery", SPELL],
  incantations: ["Incantation", SPELL],
  ashes: ["Ash of War", `An Ash of War gives a weapon a skill, which costs FP. ${WORN}`],
  items: ["Item", "An item is played from your hand if it says so. Otherwise equip it on a Class, whose order can then be to use it."],
  locations: ["Arena", "An arena is a stage of the ladder. It doesn't go in a deck."],
};

export const ERDTREE = "The Erdtree is where a player's spent cards and defeated units go.";
export const LOOT = "Loot: extra runes for defeating units. They are paid when a ladder duel ends, whoever wins.";
const COUNTER = "A counter that is armed, in secret, cancels your opponent's next effect, and then goes to the Erdtree.";

/** What a card's text may mention, as a pattern. The first that fits is taken. @type {Array<[string, string]>} */
export const KEYWORDS = [
  ["poise damage", "Poise damage: a unit that takes more than its poise in one showdown loses its heavy attack."],
  ["(?<=\\()light", "A light attack is quick: it lands before heavy attacks, and needs no charge."],
  ["(?<=\\()heavy", "A heavy attack does more damage, but needs a charge from an earlier round, and is lost if the unit is staggered."],
  ["(?<=\\()skill", "A skill is an attack or an effect that costs FP."],
  ["power", "Power: the share of the unit's attack, or for a spell its magic, that this move strikes with."],
  ["success", "Success: the chance that the move works. A miss still costs its stamina and FP."],
  ["in front", "In front: the opposite slot, and the one on each side of it."],
  ["blood loss", "Blood loss is extra damage, which ignores defence and also hurts a player who is hit."],
  ["poison", "Poison hurts a unit in each showdown while it lasts, whatever its defence."],
  ["tribute", "A tribute is a unit of yours that you give up to summon a boss. Each boss asks for a kind, such as beast."],
  ["level", "Level: a Mimic Tear copies your Class of the highest level."],
  ["arm it", COUNTER],
  ["Erdtree", ERDTREE],
  ["Drops", LOOT],
  ["Class(?:es)?", KINDS.classes[1]],
  ["support", KINDS.support[1]],
  ...Object.entries(STATS),
];

/** What an order or a deployment does. @param {string} action @param {Rules} rules */
export function actionText(action, rules) {
  /** @type {Record<string, string>} */
  const texts = {
    light: "A light attack lands before heavy ones. With no unit in reach, it hits your opponent's life.",
    heavy: `A heavy attack does ${rules.heavy_percent}% damage. It spends a charge, and is lost if the unit is staggered first.`,
    magic: "Casts the spell that it wears, with its magic.",
    skill: "Uses its weapon's Ash of War.",
    charge: "Does nothing else this round, so that it can make a heavy attack in the next.",
    dodge: `Avoids all damage and hostile effects in this showdown, for ${rules.dodge_stamina} stamina. It can't dodge twice running.`,
    block: `Cuts each blow's damage by its guard, for ${rules.block_stamina} stamina.`,
    move: "Steps to a free slot beside it, before the attacks land.",
    item: "Uses the item that it carries, before the attacks land.",
    arm: `${COUNTER} Arming is not a unit's order.`,
    activate: "Uses its effect now, in the open. It can still be given an order.",
    cancel: "Spends this counter now, to end an effect of your opponent's.",
    summon: "Brings it to your field. It can be given an order in this same turn.",
    equip: "Puts it on a Class. What it replaces goes to the Erdtree.",
    place_support: KINDS.support[1],
    play_card: "Its effect happens now, and it goes to the Erdtree. This can't be undone.",
  };
  return texts[action] ?? "";
}
