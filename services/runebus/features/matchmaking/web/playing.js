// The lobby's list of the player's live matches. Those that wait for them come first, with the time left.

/** @import * as Wire from "../../wire.js" */

import { clock, matchEntry, namesAt, namesOf, showMatches } from "../../helpers.js";
import { company } from "./teams.js";

const REFRESH_MS = 30_000;
const NONE = "You have no match in progress.";

/** @param {HTMLElement} root @param {import("../../helpers.js").App} app */
export function livePlayingList(root, { client }) {
  /** Each entry's badge, and when its time runs out. @type {[Element, number][]} */
  let timers = [];
  let [readAt, latest] = [0, 0];

  async function refresh() {
    const own = ++latest;
    readAt = performance.now();
    /** @type {Wire.Playing} */
    const { matches } = await client.get("/v1/playing");
    const [answeredAt, nameOf] = [performance.now(), await namesOf(client, matches.flatMap((each) => each.seats))];
    if (own !== latest) return;
    timers = [];
    const entries = matches.map(({ match, game, seats, seat, teams, your_move, draw_offered, left_ms, fork }) => {
      const detail = `${fork ? "Fork, " : ""}${company({ seats, seat, teams }, namesAt({ game, seats }, nameOf))}${draw_offered ? " · a draw is offered" : ""}`;
      const entry = matchEntry(match, game, detail, your_move ? "Your move" : "Their move", your_move ? "gold" : "");
      const badge = entry.querySelector(".badge");
      if (badge && left_ms != null) timers.push([badge, answeredAt + left_ms]);
      return entry;
    });
    showMatches(root, entries, NONE);
    tick();
  }

  function tick() {
    for (const [badge, due] of timers) badge.textContent = `Your move · ${clock(due - performance.now())}`;
    // The next try comes soon enough, and the shell says when the server is away.
    if (!document.hidden && root.querySelector("li") && performance.now() > readAt + REFRESH_MS) refresh().catch(() => {});
  }
  const interval = setInterval(tick, 1000);
  // The profile doesn't hear of a fork, which is often made in another tab.
  const onReturn = () => document.hidden || refresh().catch(() => {});
  document.addEventListener("visibilitychange", onReturn);
  return { refresh, stop: () => (clearInterval(interval), document.removeEventListener("visibilitychange", onReturn)) };
}
