// Who sits at the table, whom it waits for, and for how long.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { seatsByTeam } from "../../ui/teams.js";
import { clock } from "../../ui/text.js";

const HURRY_MS = 15_000;
// A larger table's seats are drawn small, so that the game and its controls stay in sight.
const ROOMY_SEATS = 6;
const PLACES = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

/** "Team A" for the team with the lowest number. @param {Wire.MatchFacts} match @param {number} seat */
export function teamName(match, seat) {
  const place = seatsByTeam(match).findIndex((team) => team.includes(seat));
  return `Team ${"ABCDEFGHIJKLMNOPQRSTUVWXYZ"[place] ?? place + 1}`;
}

/** @param {HTMLElement} root @param {Wire.MatchFacts} match @param {readonly number[]} waiting @param {(actor: string) => string} nameOf */
export function drawSeats(root, match, waiting, nameOf) {
  const { seats, seat: own, finished, teams = [], left = [], outcomes = [] } = match;
  const item = (/** @type {number} */ seat) => {
    const rank = outcomes.length > 0 && finished?.ranks[seat];
    const state = rank ? `${rank}${SUFFIXES[PLACES.select(rank)]}` : waiting.includes(seat) && "To move";
    const name = nameOf(seats[seat]);
    return h(
      "li",
      { class: ["match-seat", waiting.includes(seat) && "waited-for"] },
      h("span", { class: "seat-mark", "aria-hidden": true }, seat),
      h(
        "bdi",
        { title: name },
        h("span", null, name),
        seat === own && h("small", { class: "muted" }, " (you)"),
        left.includes(seat) && h("small", { class: "seat-left" }, finished ? " Left" : " Left: a bot plays"),
      ),
      state && h("span", { class: ["badge", (!rank || rank === 1) && "gold", !rank && "to-move"] }, state),
    );
  };
  const team = (/** @type {number[]} */ members) => {
    const name = teamName(match, members[0]);
    const list = h("ol", { "aria-label": name }, members.map(item));
    return h("li", { class: "match-team" }, h("span", { class: "muted", "aria-hidden": true }, name), list);
  };
  root.classList.toggle("crowded", seats.length > ROOMY_SEATS);
  render(root, teams.length ? seatsByTeam(match).map(team) : seats.map((_, seat) => item(seat)));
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
      const seat = match?.seat ?? -1;
      isOwnTurn = Boolean(waiting?.includes(seat) && !match?.left?.includes(seat));
      tick();
    },
    stop: () => clearInterval(interval),
  };
}
