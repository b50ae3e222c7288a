// The lobby's lists of the player's running and past matches.

/** @import * as Wire from "../../wire.js" */
/** @import { App } from "../../helpers.js" */

import { h, matchEntry, namesAt, namesOf, panel, render, showMatches, words } from "../../helpers.js";
import { gainsIn, MODES } from "./modes.js";
import { livePlayingList } from "./playing.js";
import { profileOf } from "./profile.js";
import { company } from "./teams.js";

const PAGE = 8;
const NONE_PAST = "Your finished matches will be here.";
const TONES = { win: "good", loss: "bad", draw: "", aborted: "", no_contest: "" };

/** @type {import("../../helpers.js").Mount} */
export async function showOwnMatches(root, app) {
  const [running, past] = [h("div"), h("div")];
  render(root, panel("In progress", running), panel("Past matches", past));
  const profile = await profileOf(app);
  const playing = livePlayingList(running, app);
  function show() {
    playing.refresh();
    // The profile says when there is nothing to ask for.
    if (profile.view.recent.length) showPast(past, app);
    else showMatches(past, [], NONE_PAST);
  }
  show();
  const stop = profile.listen((events) => events.some(({ type }) => /^(result_|ticket_matched|match_assigned)/.test(type)) && show());
  return () => (stop(), playing.stop());
}

/** @param {HTMLElement} root @param {App} app @param {HTMLElement[]} [shown] @param {number} [before] */
async function showPast(root, app, shown = [], before) {
  /** @type {Wire.History} */
  const { matches, next } = await app.client.get("/v1/history", { limit: PAGE, before });
  const nameOf = await namesOf(
    app.client,
    matches.flatMap(({ result }) => result.seats),
  );
  const gainsOf = await gainsIn(app.client, matches);
  const entries = matches.map(({ at, voided, result }) => {
    const facts = [
      `${MODES[result.mode]}, ${company(result, namesAt(result, nameOf))}`,
      result.taken_over && "you left the table",
      new Date(at).toLocaleDateString(undefined, { day: "numeric", month: "short" }),
      ...(voided ? [] : gainsOf(result)),
    ];
    const [badge, tone] = voided ? ["Voided", ""] : [words(result.outcome), TONES[result.outcome]];
    return matchEntry(result.match, result.game, facts.filter(Boolean).join(" · "), badge, tone);
  });
  const all = [...shown, ...entries];
  const onclick = () => showPast(root, app, all, next ?? undefined);
  const more = next !== null && h("button", { class: "button", dataset: { key: "more" }, onclick }, "Show more");
  showMatches(root, all, NONE_PAST, more);
}
