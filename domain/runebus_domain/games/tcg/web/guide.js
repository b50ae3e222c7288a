// The guided first duel. It is played with any deck, so each step waits for the cards that it needs.

/** @import { Update } from "../../wire.js" */

/** @param {string} type @returns {(update: Update) => boolean} */
const canMake = (type) => ({ moves }) => (moves ?? []).some((move) => move.type === type);

/** @param {Update} update */
const canAttack = ({ templates }) => (templates ?? []).some(({ options }) => options.some(({ value }) => String(value).includes(":light")));

/** @type {import("../../helpers.js").Guide} */
export default {
  steps: [
    { text: "These bars are life. Your units stand in the lower five slots, and your opponent's in the upper five.", at: ".duel-life" },
    {
      text: "Choose a raised card that is outlined in blue, and then a slot, to summon one unit each turn. With none yet, press Seal plan.",
      at: ".duel-held.playable.unit, .duel-slot.answer",
      when: canMake("plan"),
      until: "summon",
    },
    {
      text: "Choose your unit to give it a secret order, such as Charge. Then press Seal plan, which ends your turn.",
      at: ".duel-slot.idle, [data-key=seal]",
      when: canMake("plan"),
      until: "plan",
    },
    {
      text: "Now attack: choose your unit, its light attack and a target, and seal the plan. With no unit in the three slots in front, it hits your opponent's life.",
      at: ".duel-slot.idle, .duel-slot.answer, [data-key=seal]",
      when: canAttack,
      until: "plan",
    },
    { text: "Both plans played out at once. Keep summoning: units in front of enemies shield you, and the rest strike at life. Equip Classes with gear, and never play your last card.", at: ".duel-field" },
  ],
};
