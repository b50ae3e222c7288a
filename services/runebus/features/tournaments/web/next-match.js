// Follows a tournament, and finds the match that waits for the player.

/** @import * as Wire from "../../wire.js" */
/** @import { App } from "../../helpers.js" */

import { follow, h, recall, remember, render } from "../../helpers.js";

// A large round has hundreds of results in a second.
const REFRESH_MS = 1000;
const VISITED = "tournament match";

/** @param {Wire.TournamentPage} page */
export function liveMatch({ tournament, own }) {
  const board = own.boards.at(-1);
  return tournament.status === "running" && board?.outcome === "playing" ? board.match : null;
}

/** A player is taken to each match once, so that they can come back to look. @param {string} match */
export function isFirstCall(match) {
  const isFirst = recall(VISITED) !== match;
  remember(VISITED, match);
  return isFirst;
}

/**
 * Reads the tournament's page now, and again after each change that `matters`.
 * @param {App} app @param {string} stream @param {() => Record<string, number>} query
 * @param {(page: Wire.TournamentPage) => void} onPage @param {(events: any[]) => boolean} matters
 */
export async function followPage(app, stream, query, onPage, matters) {
  let [asked, timer, isStopped, isWaiting] = [0, 0, false, false];

  async function refresh() {
    const own = ++asked;
    const page = await app.client.get(`/v1/tournaments/${encodeURIComponent(stream)}`, query());
    if (own !== asked || isStopped) return;
    if (page.is_behind) refreshIn(REFRESH_MS);
    onPage(page);
  }
  /** @param {number} ms */
  function refreshIn(ms) {
    if (isWaiting || isStopped) return;
    isWaiting = true;
    timer = window.setTimeout(() => ((isWaiting = false), refresh().catch(() => refreshIn(REFRESH_MS))), ms);
  }

  await refresh();
  let isFirst = true;
  const unfollow = await follow(app, stream, ({ events = [], view }) => {
    // The first update covers what happened between the read and the subscription.
    if (isFirst || matters(events)) refreshIn(view?.entrants > 32 ? REFRESH_MS : REFRESH_MS / 5);
    isFirst = false;
  });
  return { refresh, stop: () => ((isStopped = true), clearTimeout(timer), unfollow()) };
}

/** Under a result: the way back, and on to the next match once there is one.
 * @param {HTMLElement} root @param {App} app @param {string} stream @param {string} finished */
export async function leadOn(root, app, stream, finished) {
  const back = h("a", { class: "button", href: `#/tournaments/${stream}` }, "Back to the tournament");
  const next = h("span", { class: "slot", role: "status" });
  render(root, next, back);

  /** @param {Wire.TournamentPage} page */
  function draw(page) {
    const match = liveMatch(page);
    const link = match && match !== finished && h("a", { class: "button primary", href: `#/match/${match}`, onclick: () => isFirstCall(match) }, "Play your next match");
    render(next, link);
  }
  const isOwn = (/** @type {any[]} */ events) => events.some(({ players }) => players?.includes(app.actor));
  return (await followPage(app, stream, () => ({}), draw, isOwn)).stop;
}
