// How a match ended, and what to do next.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { signed, words } from "../../ui/text.js";

const NO_CONTEST = "A player left before really playing. Nobody gains or loses anything, and any stake is returned.";

/**
 * @param {HTMLElement} root @param {import("../main.js").App} app @param {string} stream
 * @param {Wire.MatchFacts} match @param {Wire.MatchFinished} finished @param {(actor: string) => string} nameOf
 * @returns {() => void} Ends it.
 */
export function showResult(root, { client, actor, profile }, stream, { seats, seat }, { ranks, reason }, nameOf) {
  const winners = seats.filter((_, each) => ranks[each] === 1);
  const isDraw = winners.length !== 1 && (seat === null || ranks[seat] === 1 || !winners.length);
  const own = seat === null ? `${winners.map(nameOf)} wins` : ranks[seat] === 1 ? "Victory" : "Defeat";
  const title = reason === "aborted" ? "No result" : reason === "no_contest" ? "No contest" : isDraw ? "Draw" : own;
  const cause = reason === "no_contest" ? NO_CONTEST : words(reason);
  const wait = h("p", { role: "status" });
  const gains = h("span");
  const actions = h("div", { class: "row" });
  const heading = h("h2", { tabindex: -1 }, title);
  const summary = h("div", null, heading, h("p", null, cause, gains), wait);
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

  let isRecorded = false;
  async function showGains() {
    isRecorded = true;
    /** @type {Wire.History} */
    const { matches } = await client.get("/v1/history", { limit: profile.view.recent.length });
    const past = matches.find((each) => each.result.match === stream);
    if (past?.voided) return render(gains, " · Voided: what it paid was taken back");
    const result = past?.result;
    const changes = Object.entries({ trophies: result?.trophies_change, runes: result?.runes, loot: result?.loot });
    render(
      gains,
      changes.map(([name, change]) => !!change && ` · ${signed(change)} ${name}`),
    );
  }

  function draw() {
    // A rematch is possible once the profile has the result.
    const seating = profile.view.recent.find(({ match }) => match === stream);
    if (seating && !isRecorded) showGains();
    const waitText = profile.view.ladder_wait?.match === stream && profile.ladderWait();
    wait.hidden = !waitText;
    wait.textContent = waitText || "";
    const askers = seating?.rematch_wanted_by.filter((other) => other !== actor) ?? [];
    const onclick = () => profile.ask({ type: "rematch", match: stream });
    const props = { class: "button primary", disabled: !!profile.view.ticket, dataset: { key: "rematch" }, onclick };
    render(
      actions,
      askers.length > 0 && h("span", { role: "status" }, `${askers.map(nameOf).join(" and ")} would like a rematch.`),
      seating && h("button", props, "Rematch"),
      h("a", { class: "button", href: "#/lobby", dataset: { key: "new" } }, "New game"),
    );
  }
  draw();
  return profile.listen(draw);
}
