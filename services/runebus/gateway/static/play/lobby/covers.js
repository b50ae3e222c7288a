// A picture and a line for each game. One that has neither gets the rune.

import { h } from "../../ui/dom.js";
import { GATEWAY } from "../../ui/site.js";

/** In the lobby's order. @type {Record<string, string>} */
export const BLURBS = {
  elementar: "Lead fire, water, earth or air across a land that burns, melts and quakes.",
  tcg: "Build a deck, plan each round in secret, and watch the showdown unfold.",
  army: "Recruit an army to a budget, form it up, and send it into the fray.",
};

const CHAMPIONS = ["stone_golem", "inferno_warrior", "frost_mage", "sky_guardian"];

/** @param {string} game */
export function cover(game) {
  const champions = CHAMPIONS.map((type) => h("img", { src: `${GATEWAY}ui/games/elementar/units/${type}.svg`, alt: "" }));
  return h(
    "div",
    { class: "cover", vars: { picture: `url("${GATEWAY}play/lobby/covers/${Object.hasOwn(BLURBS, game) ? game : "other"}.svg")` } },
    game === "elementar" && champions,
  );
}
