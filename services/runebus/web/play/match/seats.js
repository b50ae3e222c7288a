// Who sits at the table, whom it waits for, and for how long.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { clock } from "../../ui/text.js";

const HURRY_MS = 15_000;
const PLACES = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

/** @param {HTMLElement} root @param {Wire.MatchFacts} match @param {readonly number[]} waiting @param {(actor: string) => string} nameOf */
export function drawSeats(root, { seats, seat: own, finished }, waiting, nameOf) {
  const item = (/** @type {string} */ actor, /** @type {number} */ seat) => {
    const hasResult = finished?.reason !== "aborted" && finished?.reason !== "no_contest";
    const rank = hasResult && finished?.ranks[seat];
    const state = rank ? `${rank}${SUFFIXES[PLACES.select(rank)]}` : waiting.includes(seat) && "To move";
    return h(
      "li",
      { class: waiting.includes(seat) && "waited-for" },
      h("span", { class: "seat-mark", "aria-hidden": true }, seat),
      h("bdi", null, nameOf(actor), seat === own && h("small", { class: "muted" }, " (you)")),
      state && h("span", { class: ["badge", (!rank || rank === 1) && "gold"] }, state),
    );
  };
  render(root, seats.map(item));
}

/** @param {() => number} now The server's time. */
export function turnTimer(now) {
  const node = h("span", { class: "match-timer", role: "timer", "aria-label": "Time left in this turn" });
  const warning = h("span", { class: "visually-hidden", role: "alert" });
  /** @type {number | undefined} */
  let due;
  let isOwnTurn = false;
  function tick() {
    const left = (due ?? Infinity) - now();
    const text = isOwnTurn && left < HURRY_MS ? "Your time is nearly up." : "";
    node.hidden = due === undefined;
    node.textContent = due === undefined ? "" : clock(left);
    node.classList.toggle("hurry", left < HURRY_MS);
    if (warning.textContent !== text) warning.textContent = text;
  }
  const interval = setInterval(tick, 250);
  return {
    nodes: [node, warning],
    /** @param {Wire.Update} update */
    set({ match, waiting }) {
      due = match?.finished ? undefined : match?.deadline?.due;
      isOwnTurn = waiting?.includes(match?.seat ?? -1) ?? false;
      tick();
    },
    stop: () => clearInterval(interval),
  };
}
