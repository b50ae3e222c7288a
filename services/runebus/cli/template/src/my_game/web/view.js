// Draws a match. The page around it has the seats, the clock, the narration and the result.

import { explain, h, render, useStylesheet } from "../../helpers.js";

await useStylesheet(new URL("view.css", import.meta.url));

// The cells of a three by three grid that hold a pip, by face.
const PIPS = [[], [4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

function die(face, isBust) {
  const cells = Array.from({ length: 9 }, (_, cell) => h("i", { class: PIPS[face ?? 0].includes(cell) && "pip" }));
  return h("div", { class: ["die", isBust && "bust"], role: "img", "aria-label": face ? `A ${face}` : "No roll yet" }, cells);
}

export function mount(root, { content: { terms }, send, whyNot, readOnly, nameOfSeat }) {
  return {
    // `view` is the game's State, and `moves` are this player's legal moves.
    show({ view, moves }) {
      // On hover, focus or touch it says what it does, or the refusal that `decide` would give.
      function action(type, label, purpose) {
        const isLegal = moves?.some((move) => move.type === type) ?? false;
        const props = { class: ["button", type === "roll" && "primary"], "aria-disabled": !isLegal, dataset: { key: type } };
        const button = h("button", { ...props, onclick: () => isLegal && send({ type }) }, label);
        return explain(button, () => (isLegal ? purpose : whyNot({ type })));
      }
      const actions = [action("roll", "Roll", `Add to the pot, but lose it on a ${terms.bust}.`), action("bank", "Bank", "Score the pot, and end your turn.")];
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
          explain(h("h2", null, `Pot: ${view.pot}`), "This turn's points. They count only once they are banked."),
          !readOnly && h("div", { class: "row" }, actions),
          view.scores.map(score),
        ),
      );
    },
    destroy: () => render(root),
  };
}
