// The guided first battle: fire against earth, which it is strong against.

/** @param {import("../../wire.js").Update} update */
const canAttack = ({ moves }) => moves?.some(({ type }) => type === "attack") ?? false;

export default {
  setup: { factions: ["fire", "earth"], random_events: false },
  steps: [
    { text: "The round pieces are yours, and the square ones are the enemy's. Choose any piece or cell to read about it.", at: ".ec-piece:not(.foe)" },
    { text: "Choose one of your units, then a cell with a dot to move it towards the enemy.", at: ".ec-piece.selected", until: "move" },
    { text: "Each unit may move once and attack once. Undo takes anything back until you press End turn.", at: "[data-key=end]", until: "end_turn" },
    {
      text: "One of your units can reach an enemy. Choose that unit, then the enemy marked in red to see the damage, then the enemy again.",
      at: ".ec-piece.target",
      when: canAttack,
      until: "attack",
    },
    { text: "The enemy doesn't strike back until its turn. If a cell or an enemy isn't marked, choose it to learn why." },
  ],
};
