// What a finished match brought the player, and the offer of a rematch.

/** @import * as Wire from "../../wire.js" */
/** @import { App, MatchEnd } from "../../helpers.js" */

import { h, render, signed } from "../../helpers.js";
import { profileOf } from "./profile.js";

/** @param {HTMLElement} root @param {App} app @param {MatchEnd} end */
export async function showGains(root, app, { stream }) {
  const profile = await profileOf(app);
  const [gains, wait] = [h("p"), h("p", { role: "status" })];
  let isRecorded = false;

  async function readGains() {
    isRecorded = true;
    /** @type {Wire.History} */
    const { matches } = await app.client.get("/v1/history", { limit: profile.view.recent.length });
    const past = matches.find((each) => each.result.match === stream);
    if (past?.voided) return render(gains, "Voided: what it paid was taken back");
    const result = past?.result;
    const changes = Object.entries({ trophies: result?.trophies_change, runes: result?.runes, loot: result?.loot });
    render(gains, changes.flatMap(([name, change]) => (change ? `${signed(change)} ${name}` : [])).join(" · "));
  }

  function draw() {
    if (!isRecorded && profile.view.recent.some(({ match }) => match === stream)) readGains();
    const waitText = profile.view.ladder_wait?.match === stream && profile.ladderWait();
    wait.hidden = !waitText;
    wait.textContent = waitText || "";
  }
  render(root, gains, wait);
  draw();
  return profile.listen(draw);
}

/** @param {HTMLElement} root @param {App} app @param {MatchEnd} end */
export async function offerRematch(root, app, { stream, nameOf }) {
  const profile = await profileOf(app);
  function draw() {
    // A rematch is possible once the profile has the result.
    const seating = profile.view.recent.find(({ match }) => match === stream);
    const askers = seating?.rematch_wanted_by.filter((other) => other !== app.actor) ?? [];
    const onclick = () => profile.ask({ type: "rematch", match: stream });
    const props = { class: "button primary", disabled: !!profile.view.ticket, dataset: { key: "rematch" }, onclick };
    render(
      root,
      askers.length > 0 && h("span", { role: "status" }, `${askers.map(nameOf).join(" and ")} would like a rematch.`),
      seating && h("button", props, "Rematch"),
    );
  }
  draw();
  return profile.listen(draw);
}
