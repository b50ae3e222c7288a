// A seat's controls: undo, redo, a hint and resigning. Each says what it does, or why it can't be used.

/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { explain } from "../../ui/explain.js";
import { openDialog } from "../../ui/forms.js";
import { words } from "../../ui/text.js";

/** @type {Record<string, string>} */
const PURPOSES = {
  undo: "Take back the last move.",
  redo: "Make the move that was taken back.",
  resign: "Give up this match. You are asked first.",
};

/**
 * The buttons last as long as the page, since one that is replaced between press and release loses the click.
 * @param {HTMLElement} root Takes the dialogs. @param {import("../../ui/games.js").Table} table
 * @param {boolean} hasUndo @param {() => unknown} askForHint
 */
export function seatControls(root, table, hasUndo, askForHint) {
  /** @type {Wire.Update | undefined} */
  let latest;

  /**
   * Unlike `disabled`, `aria-disabled` keeps the focus and the tip.
   * @param {string} type @param {() => unknown} act @param {string} purpose
   * @param {() => string | null | Promise<string | null>} whyNot
   */
  function control(type, act, purpose, whyNot) {
    const isOff = () => node.ariaDisabled === "true";
    const props = { class: ["button", type === "resign" && "danger"], dataset: { key: type }, "data-repeats": ["undo", "redo"].includes(type) };
    /** @type {HTMLButtonElement} */
    const node = h("button", { ...props, onclick: () => isOff() || act() }, words(type));
    return explain(node, () => (isOff() ? whyNot() : purpose));
  }

  function resign() {
    if (!latest?.match) return;
    openDialog(root, "Resign?", "Resign", () => table.send({ type: "resign" }), h("p", null, costOfResigning(latest.match)));
  }

  function whyNoHint() {
    if (latest?.match?.rated || latest?.match?.staked) return "There are no hints in a rated match.";
    return latest?.waiting?.some((seat) => seat === latest?.match?.seat) ? null : "You have no move to make just now.";
  }

  const moves = [...(hasUndo ? ["undo", "redo"] : []), "resign"].map((type) =>
    control(type, type === "resign" ? resign : () => table.send({ type }), PURPOSES[type], () => table.whyNot({ type })),
  );
  const hint = control("hint", askForHint, "See what a bot would play in your place.", whyNoHint);
  return {
    nodes: [...moves.slice(0, -1), hint, ...moves.slice(-1)],
    /** @param {Wire.Update} update */
    show(update) {
      latest = update;
      for (const node of moves) node.ariaDisabled = String(!update.moves?.some(({ type }) => type === node.dataset.key));
      hint.ariaDisabled = String(whyNoHint() !== null);
    },
  };
}

/** @param {Wire.MatchFacts} match */
function costOfResigning({ seat, turns_owed, staked, rated, stand_in, teams = [] }) {
  if (turns_owed) return "It is too early for a result: the match will be no contest, and you must wait to play a rated match again.";
  const hasPartner = teams.some((team, other) => other !== seat && team === teams[seat ?? -1]);
  return [
    staked ? "You will lose this match, and the runes that you have staked on it." : "You will lose this match.",
    rated && "This match is rated.",
    stand_in ? "A bot takes over your seat if the others can play on." : hasPartner && "Your team may lose with you.",
  ]
    .filter(Boolean)
    .join(" ");
}
