// Every visitor loads this, so all else is fetched when it is first needed. A spectator needs none of it.

import { lazy } from "../../helpers.js";

/** @typedef {import("../../helpers.js").App} App */

const CROWD_PAUSE_MS = 2000;

const isOnMatchPage = () => location.hash.startsWith("#/match/");

/** @param {HTMLElement} root @param {App} app @param {import("./chat.js").Room} room */
const chat = async (root, app, room) => (await import("./chat.js")).showChat(root, app, room);

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { friends: { mount: lazy(() => import("./friends.js")) } },
  slots: {
    async banner(root, app) {
      while (isOnMatchPage()) await new Promise((left) => addEventListener("hashchange", left, { once: true }));
      if (!app.session.aborted) return (await import("./calls.js")).showCalls(root, app);
    },
    lobby: lazy(() => import("./lobby.js")),
    matchSide(root, app, { stream, match, nameOf }) {
      const others = match.seats.filter((seat) => seat.startsWith("player.") && seat !== app.actor);
      if (match.seat === null || !others.length) return;
      return chat(root, app, { address: stream, title: "Chat", people: [...new Set(others)].map((player) => [player, nameOf(player)]) });
    },
    party: (root, app, /** @type {string} */ stream) => chat(root, app, { address: stream, title: "Party chat" }),
    tournament(root, app, /** @type {{stream: string, isEntered: boolean}} */ { stream, isEntered }) {
      if (isEntered) return chat(root, app, { address: stream, title: "Entrants' chat", pauseMs: CROWD_PAUSE_MS });
    },
  },
};
