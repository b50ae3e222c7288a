// The guided first battle.

/** @param {import("../../wire.js").Update} update */
const hasBegun = ({ view }) => !view.ready.includes(false);

export default {
  steps: [
    {
      text: "You choose the army, and it fights by itself. Only the front unit strikes, so begin with a few Knights: press +1 on their card.",
      at: "[data-key='add-knight-+1']",
    },
    {
      text: "Those behind the front use their specials. Archers shoot from there, so press Fill on their card to spend the rest.",
      at: "[data-key=add-archer-Fill]",
    },
    { text: "Your opponent recruits in secret. When your army is ready, press To battle.", at: "[data-key=muster]", until: "recruit" },
    { text: "Press Step to watch one turn. Red marks are damage, and Undo takes a turn back.", at: "[data-key=step]", when: hasBegun, until: ["step", "play_out"] },
    { text: "Keep stepping, or press Play out to see at once how it ends.", at: "[data-key=play_out]", when: hasBegun },
  ],
};
