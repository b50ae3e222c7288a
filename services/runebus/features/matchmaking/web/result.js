// What a finished match brought the player.

/** @import * as Wire from "../../wire.js" */
/** @import { App, MatchEnd } from "../../helpers.js" */

import { h, render } from "../../helpers.js";
import { gainsIn } from "./modes.js";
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
    render(gains, past && (await gainsIn(app.client, [past]))(past.result).join(" · "));
  }

  function draw() {
    if (!isRecorded && profile.view.recent.some(({ match }) => match === stream)) readGains();
    const waitText = profile.view.ladder_wait?.match === stream && profile.ladderWait();
    wait.hidden = !waitText;
    wait.textContent = waitText || "";
  }
  render(root, gains, wait);
  draw();
  return profile.listen((events) => {
    if (events.some(({ type, match }) => type === "result_voided" && match === stream)) {
      isRecorded = false;
      root.dispatchEvent(new Event("voided", { bubbles: true }));
    }
    draw();
  });
}
