// The time left in the turn, and in each seat's bank.

/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { clock } from "../../ui/text.js";

const HURRY_MS = 15_000;
// Long enough for a move to reach the server from a phone.
const LAST_MOMENT_MS = 3_000;

/**
 * @param {() => number} now The server's time. @param {readonly string[]} names By seat.
 * @param {() => void} onLastMoment Called once, just before the player's time runs out.
 */
export function matchClocks(now, names, onLastMoment) {
  const turn = h("span", { class: "match-timer", role: "timer", "aria-label": "Time left in this turn" });
  const warning = h("span", { class: "visually-hidden", role: "alert" });
  const banks = names.map((name) => h("span", { class: "seat-clock", role: "timer", "aria-label": `Time left for ${name}` }));
  /** @type {Wire.MatchDeadlineSet | null | undefined} */
  let deadline;
  /** The player's seat, while the match waits for it. @type {number | undefined} */
  let mover;
  /** The deadline whose last moment has been told. @type {number | undefined} */
  let told;

  /** @param {HTMLElement} node @param {number} left @param {boolean} runs */
  function draw(node, left, runs) {
    node.hidden = left === Infinity;
    node.textContent = node.hidden ? "" : clock(left);
    node.classList.toggle("running", runs);
    node.classList.toggle("hurry", runs && left < HURRY_MS);
    return left;
  }

  function tick() {
    const { due, since = 0, banks: bank } = deadline ?? {};
    const inTurn = draw(turn, ((bank ? bank.turn_due : due) ?? Infinity) - now(), true);
    const inBanks = banks.map((node, seat) => {
      const runs = bank?.running.includes(seat) ?? false;
      return draw(node, (bank?.left[seat] ?? Infinity) - (runs ? Math.max(now() - since, 0) : 0), runs);
    });
    const left = mover === undefined ? Infinity : Math.min(inTurn, inBanks[mover]);
    const text = left < HURRY_MS ? "Your time is nearly up." : "";
    if (warning.textContent !== text) warning.textContent = text;
    if (left < LAST_MOMENT_MS && told !== due) {
      told = due;
      onLastMoment();
    }
  }
  const interval = setInterval(tick, 250);
  return {
    nodes: [turn, warning],
    banks,
    /** @param {Wire.Update} update */
    set({ match, waiting }) {
      deadline = match?.finished ? null : match?.deadline;
      mover = waiting?.find((seat) => seat === match?.seat);
      tick();
    },
    stop: () => clearInterval(interval),
  };
}
