// Which friends are online or playing. It is read again every few seconds, while the page is in sight.

/** @import * as Wire from "../../wire.js" */

import { h, titleOf } from "../../helpers.js";
import { oneAtATime } from "./contacts.js";

const REFRESH_MS = 10_000;

/**
 * A player who knows nobody asks for nothing.
 * @param {import("../../helpers.js").App} app @param {import("./contacts.js").Contacts} contacts
 * @param {(friends: Wire.Friends) => void} draw @returns {() => void} Stops it.
 */
export function followFriends({ client }, contacts, draw) {
  let isGone = false;
  const refresh = oneAtATime(async () => {
    const { friends, requests_sent, requests_received, blocked, muted } = contacts.view;
    const knowsAnybody = [friends, requests_sent, requests_received, blocked, muted].some((list) => list.length);
    const found = knowsAnybody ? await client.get("/v1/friends") : { friends: [], names: {} };
    if (!isGone) draw(found);
  });
  const refreshIfSeen = () => !document.hidden && contacts.view.friends.length > 0 && refresh();
  const [timer, stop] = [setInterval(refreshIfSeen, REFRESH_MS), contacts.listen(refresh)];
  document.addEventListener("visibilitychange", refreshIfSeen);
  refresh();
  return () => {
    isGone = true;
    clearInterval(timer);
    stop();
    document.removeEventListener("visibilitychange", refreshIfSeen);
  };
}

/** @param {Wire.Friend} friend */
export function statusBadge({ status, game }) {
  const [words, tone] = { playing: [`Playing ${titleOf(game ?? "")}`, "gold"], online: ["Online", "good"], offline: ["Offline"] }[status];
  return h("span", { class: ["badge", tone] }, words);
}

/** @param {Wire.Friend} friend @param {string} name */
export const watchLink = ({ match, player }, name) =>
  match && h("a", { class: "button", href: `#/match/${match}`, "aria-label": `Watch ${name}`, dataset: { key: `watch ${player}` } }, "Watch");
