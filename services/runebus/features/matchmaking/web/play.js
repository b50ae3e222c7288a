import { lazy, useStylesheet } from "../../helpers.js";
import { showOwnMatches } from "./lists.js";
import { offerRematch, showGains } from "./result.js";
import { showTickets } from "./ticket.js";
import { offerWays } from "./ways.js";

await useStylesheet(new URL("play.css", import.meta.url));

/** @type {import("../../helpers.js").Play} */
export default {
  pages: {
    ladder: { label: "Ladder", order: 10, mount: lazy(() => import("./ladder.js")) },
    invitation: { mount: lazy(() => import("./invitation.js")) },
  },
  slots: {
    banner: showTickets,
    gameCard: offerWays,
    ownMatches: showOwnMatches,
    result: showGains,
    resultActions: offerRematch,
  },
};
