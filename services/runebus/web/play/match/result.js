// How a match ended, and what to do next.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { fillSlot, hasSlot } from "../../ui/extensions.js";
import { words } from "../../ui/text.js";
import { teamName } from "./seats.js";

const NAMES = new Intl.ListFormat("en-GB");
const TITLES = { win: "Victory", draw: "Draw", loss: "Defeat" };
const NO_CONTEST = "A player left before really playing. Nobody gains or loses anything, and any stake is returned.";

/**
 * @param {HTMLElement} root @param {import("../../ui/extensions.js").App} app @param {string} stream
 * @param {Wire.MatchFacts} match @param {Wire.MatchFinished} finished @param {(actor: string) => string} nameOf
 * @returns {() => void} Ends it.
 */
export function showResult(root, app, stream, match, { reason }, nameOf) {
  const { seats, seat, teams = [], left = [], outcomes = [] } = match;
  const winners = seats.filter((_, each) => outcomes[each] === "win").map(nameOf);
  const won = `${NAMES.format(winners)} ${winners.length > 1 ? "win" : "wins"}`;
  const team = teams.length > 0 && teamName(match, outcomes.indexOf("win"));
  const seen = winners.length ? (team ? `${team} wins` : won) : outcomes.includes("draw") ? "Draw" : "Defeat";
  const outcome = seat === null ? seen : TITLES[outcomes[seat]];
  const title = reason === "aborted" ? "No result" : reason === "no_contest" ? "No contest" : outcome;
  const cause = [
    reason === "no_contest" ? NO_CONTEST : words(reason),
    team && winners.length > 0 && won,
    seat !== null && left.includes(seat) && "You left before the end",
  ]
    .filter(Boolean)
    .join(" · ");
  const actions = h("div", { class: "row" });
  const heading = h("h2", { tabindex: -1 }, title);
  const summary = h("div", null, heading, h("p", null, cause));
  render(
    root,
    h(
      "section",
      { class: ["panel match-result", title === "Victory" && "won"], "aria-label": "Result" },
      summary,
      actions,
    ),
  );
  heading.focus({ preventScroll: true });
  scrollTo({ top: 0 });

  const end = { stream, match, nameOf };
  const slots = [fillSlot("result", summary, app, end), fillSlot("resultActions", actions, app, end)];
  actions.append(h("a", { class: "button", href: "#/lobby" }, hasSlot("gameCard") ? "New game" : "Lobby"));
  return () => slots.forEach((slot) => slot.stop());
}
