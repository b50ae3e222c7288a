// How a match ended, and what to do next.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { fillSlot, hasSlot } from "../../ui/extensions.js";
import { words } from "../../ui/text.js";

const NO_CONTEST = "A player left before really playing. Nobody gains or loses anything, and any stake is returned.";

/**
 * @param {HTMLElement} root @param {import("../../ui/extensions.js").App} app @param {string} stream
 * @param {Wire.MatchFacts} match @param {Wire.MatchFinished} finished @param {(actor: string) => string} nameOf
 * @returns {() => void} Ends it.
 */
export function showResult(root, app, stream, match, { ranks, reason }, nameOf) {
  const { seats, seat } = match;
  const winners = seats.filter((_, each) => ranks[each] === 1);
  const isDraw = winners.length !== 1 && (seat === null || ranks[seat] === 1 || !winners.length);
  const own = seat === null ? `${winners.map(nameOf)} wins` : ranks[seat] === 1 ? "Victory" : "Defeat";
  const title = reason === "aborted" ? "No result" : reason === "no_contest" ? "No contest" : isDraw ? "Draw" : own;
  const cause = reason === "no_contest" ? NO_CONTEST : words(reason);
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
