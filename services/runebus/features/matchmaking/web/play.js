import { h, lazy, render, useStylesheet } from "../../helpers.js";
import { showOwnInvitation } from "./hosting.js";
import { showOwnMatches } from "./lists.js";
import { askIfReady, mount as showPartyLink, showParty } from "./party.js";
import { offerRematch, showRematchRequest } from "./rematch.js";
import { showGains } from "./result.js";
import { showTickets } from "./ticket.js";
import { askForChallenge, offerWays } from "./ways.js";

await useStylesheet(new URL("play.css", import.meta.url));

/** @typedef {import("../../helpers.js").Mount} Mount */

/** Several things in one slot. @param {Mount[]} parts @returns {Mount} */
function together(...parts) {
  return async (root, app) => {
    const places = parts.map(() => h("div", { class: "slot" }));
    render(root, places);
    const stops = await Promise.all(parts.map((part, i) => part(places[i], app)));
    return () => stops.forEach((stop) => stop?.());
  };
}

/** @type {import("../../helpers.js").Play} */
export default {
  pages: {
    ladder: { label: "Ladder", order: 10, mount: lazy(() => import("./ladder.js")) },
    invitation: { mount: lazy(() => import("./invitation.js")) },
    party: { mount: showPartyLink },
  },
  slots: {
    banner: together(showTickets, showOwnInvitation, showRematchRequest, askIfReady),
    challenge: askForChallenge,
    gameCard: offerWays,
    ownMatches: together(showParty, showOwnMatches),
    result: showGains,
    resultActions: offerRematch,
  },
};
