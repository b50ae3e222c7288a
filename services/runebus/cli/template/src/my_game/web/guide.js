// The steps of a newcomer's first match. `at` is outlined, and a step waits for `when` and ends with a move of type `until`.

const canBank = ({ moves }) => moves.some(({ type }) => type === "bank");

export default {
  steps: [
    { text: "Roll the die. Its face goes into your pot.", at: "[data-key=roll]", until: "roll" },
    { text: "Bank the pot to make it safe, or roll again and risk it.", at: "[data-key=bank]", when: canBank, until: "bank" },
  ],
};
