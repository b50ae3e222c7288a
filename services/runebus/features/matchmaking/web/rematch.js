// Asking for a rematch under a result, and answering a request there or above any other page.

/** @import { App, MatchEnd } from "../../helpers.js" */

import { button, explain, h, namesOf, render, titleOf } from "../../helpers.js";
import { banner, drawingIn, listed } from "./banner.js";
import { profileOf } from "./profile.js";
import { isOnMatchPage } from "./tab.js";

const FRIENDLY = "A friendly match on the same terms, with nothing staked or paid. It doesn't count on the ladder.";

/** @param {Awaited<ReturnType<typeof profileOf>>} profile @param {import("./profile.js").Seating} seating */
function answers(profile, { match, rematch_wanted_by: askers }) {
  const whyNot = profile.whyBusy();
  const agree = button("rematch", "Rematch", () => whyNot || profile.ask({ type: "rematch", match }), { primary: true });
  agree.ariaDisabled = String(!!whyNot);
  const mayDecline = askers.length > 0 && profile.view.ticket?.rematch_of !== match;
  return [
    explain(agree, whyNot || FRIENDLY),
    mayDecline && button("decline", "Decline", () => profile.ask({ type: "decline_rematch", match })),
  ];
}

/** @param {HTMLElement} root @param {App} app @param {MatchEnd} end */
export async function offerRematch(root, app, { stream, nameOf }) {
  const profile = await profileOf(app);
  /** @type {string | undefined} */
  let decliner;

  /** @param {import("../../wire.js").Update["events"]} events */
  function draw(events) {
    // A rematch is possible once the profile has the result.
    const seating = profile.view.recent.find(({ match }) => match === stream);
    const askers = seating?.rematch_wanted_by ?? [];
    if (askers.length || profile.view.ticket) decliner = undefined;
    if (events.some(({ code }) => code === "rematch_declined")) decliner = events.find(({ match }) => match === stream)?.player;
    render(
      root,
      askers.length > 0 && h("span", { role: "status" }, `${listed(askers.map((each) => nameOf(each)))} would like a rematch.`),
      decliner && h("span", { role: "status" }, `${nameOf(decliner)} declined the rematch.`),
      seating && answers(profile, seating),
    );
  }
  draw([]);
  return profile.listen(draw);
}

/** @type {import("../../helpers.js").Mount} */
export async function showRematchRequest(root, app) {
  const profile = await profileOf(app);
  const draw = drawingIn(root);

  function show() {
    const { recent, ticket } = profile.view;
    const seating = !isOnMatchPage() && recent.findLast((each) => each.rematch_wanted_by.length && each.match !== ticket?.rematch_of);
    draw(seating && [seating, profile.whyBusy()], async () => {
      if (!seating) return null;
      const askers = seating.rematch_wanted_by.map(await namesOf(app.client, seating.rematch_wanted_by));
      const detail = `${titleOf(seating.terms.game)}. ${FRIENDLY}`;
      return banner("A rematch", `${listed(askers)} would like a rematch`, detail, answers(profile, seating));
    });
  }
  addEventListener("hashchange", show, { signal: app.session });
  show();
  return profile.listen(show);
}
