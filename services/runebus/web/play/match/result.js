// How a match ended and why, and what to do next.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { fillSlot, hasSlot } from "../../ui/extensions.js";
import { button } from "../../ui/forms.js";
import { sentence } from "../../ui/text.js";
import { teamName } from "./seats.js";

const NAMES = new Intl.ListFormat("en-GB");
const TITLES = { win: "Victory", draw: "Draw", loss: "Defeat" };
/** @type {Record<string, string>} */
const WITHOUT_RESULT = { aborted: "No result", no_contest: "No contest" };

/**
 * A heading for this reader, and why the match ended so.
 * @param {Wire.MatchFacts} match @param {import("../../ui/games.js").Table} table
 */
export function resultInWords(match, { named, nameOfSeat }) {
  const { seat, finished, ending, staked, teams = [], left = [], outcomes = [] } = match;
  const winners = outcomes.flatMap((outcome, each) => (outcome === "win" ? [nameOfSeat(each)] : []));
  const won = winners.length > 0 && `${NAMES.format(winners)} ${winners.length > 1 ? "win" : "wins"}`;
  const team = teams.length > 0 && won && `${teamName(match, outcomes.indexOf("win"))} wins`;
  const seen = team || won || (outcomes.includes("draw") ? "Draw" : "Defeat");
  const title = outcomes.length ? (seat === null ? seen : TITLES[outcomes[seat]]) : WITHOUT_RESULT[finished?.reason ?? ""];
  const cause = [
    named(sentence(ending ?? "")),
    won && `${won}.`,
    staked && !outcomes.length && "Each stake is returned.",
    seat !== null && left.includes(seat) && "You left before the end.",
  ];
  return { title, cause: cause.filter(Boolean).join(" ") };
}

/** Put a void in place of the result that is shown. @param {HTMLElement} root @param {Wire.Void} facts */
export function showVoid(root, { at, reason }) {
  const [heading, cause] = [root.querySelector("h2"), root.querySelector(".match-cause")];
  if (!heading || !cause) return;
  root.querySelector(".won")?.classList.remove("won");
  render(heading, "Voided");
  const day = new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  render(cause, `An operator voided this match on ${day}, so it counts for nothing.`, reason && [" The reason: ", h("bdi", null, reason)]);
}

/**
 * @param {HTMLElement} root @param {import("../../ui/extensions.js").App} app
 * @param {import("../../ui/extensions.js").MatchEnd} end @param {ReturnType<typeof resultInWords>} words
 * @param {() => void} stepThrough
 * @returns {() => void} Ends it.
 */
export function showResult(root, app, end, { title, cause }, stepThrough) {
  const actions = h("div", { class: "row" });
  const heading = h("h2", { tabindex: -1 }, title);
  const summary = h("div", null, heading, h("p", { class: "match-cause" }, cause));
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

  const slots = [fillSlot("result", summary, app, end), fillSlot("resultActions", actions, app, end)];
  actions.append(
    button("step-through", "Step through", stepThrough),
    h("a", { class: "button", href: "#/lobby" }, hasSlot("gameCard") ? "New game" : "Lobby"),
  );
  return () => slots.forEach((slot) => slot.stop());
}
