// Who sits at the table and whom it waits for.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { backgroundOf } from "../../ui/looks.js";
import { seatsByTeam } from "../../ui/teams.js";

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

/** What a player who no longer plays is told. @param {Wire.MatchFacts} match */
export function whyWatching({ seat, finished, left = [], out = [] }) {
  if (seat === null || finished) return "";
  if (left.includes(seat)) return "You have left, and a bot plays your seat. You can watch the rest.";
  return out.includes(seat) ? "You are out of this match. You can watch the others finish." : "";
}

/**
 * @param {HTMLElement} root @param {Wire.MatchFacts} match @param {readonly number[]} waiting
 * @param {(actor: string) => string} nameOf @param {readonly HTMLElement[]} [clocks] By seat.
 */
export function drawSeats(root, match, waiting, nameOf, clocks = []) {
  const { seats, seat: own, finished, teams = [], left = [], outcomes = [], labels = [], out = [], brought = [] } = match;
  const item = (/** @type {number} */ seat) => {
    const rank = outcomes.length > 0 && finished?.ranks[seat];
    const isOut = !finished && out.includes(seat);
    const state = rank ? `${rank}${SUFFIXES[PLACES.select(rank)]}` : waiting.includes(seat) && "To move";
    const name = nameOf(seats[seat]);
    const plate = backgroundOf(brought[seat]?.nameplate?.look);
    return h(
      "li",
      { class: ["match-seat", waiting.includes(seat) && "waited-for", isOut && "is-out", plate && "has-plate"], vars: { plate } },
      h(
        "bdi",
        { title: name },
        h("span", null, name),
        seat === own && h("small", { class: "muted" }, " (you)"),
        labels[seat] && h("small", { class: "seat-label" }, " ", labels[seat]),
        left.includes(seat) && h("small", { class: "seat-left" }, finished ? " Left" : " Left: a bot plays"),
      ),
      state && h("span", { class: ["badge", (!rank || rank === 1) && "gold", !rank && "to-move"] }, state),
      isOut && h("span", { class: "badge bad" }, "Out"),
      clocks[seat],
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

/** For a game's view: whoever has left is sent a spectator's view, so is drawn as one. @param {Wire.Update} update @returns {Wire.Update} */
export function asSeen(update) {
  const { match } = update;
  return match?.left?.includes(match.seat ?? -1) ? { ...update, match: { ...match, seat: null } } : update;
}
