// Draws a match. The page around it has the seats, the clock, the narration and the result.

import { button, h, render, useStylesheet } from "../../helpers.js";

await useStylesheet(new URL("view.css", import.meta.url));

// The cells of a three by three grid that hold a pip, by face.
const PIPS = [[], [4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

function die(face, isBust) {
  const cells = Array.from({ length: 9 }, (_, cell) => h("i", { class: PIPS[face ?? 0].includes(cell) && "pip" }));
  return h("div", { class: ["die", isBust && "bust"], role: "img", "aria-label": face ? `A ${face}` : "No roll yet" }, cells);
}

export function mount(root, { content: { terms }, send, readOnly, nameOfSeat }) {
  return {
    // `view` is the game's State, and `moves` are this player's legal moves.
    show({ view, moves }) {
      const action = (type, label, primary) =>
        button(type, label, () => send({ type }), { primary, disabled: !moves?.some((move) => move.type === type) });
      const score = (points, seat) =>
        h(
          "label",
          { class: ["score", seat === view.to_move && "to-move"] },
          h("bdi", null, nameOfSeat(seat)),
          h("progress", { max: terms.goal, value: points }),
          h("b", null, `${points} / ${terms.goal}`),
        );
      render(
        root,
        h(
          "section",
          { class: "panel dice-table" },
          die(view.face, view.face === terms.bust),
          h("h2", null, `Pot: ${view.pot}`),
          !readOnly && h("div", { class: "row" }, action("roll", "Roll", true), action("bank", "Bank", false)),
          view.scores.map(score),
        ),
      );
    },
    destroy: () => render(root),
  };
}
