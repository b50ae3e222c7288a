// Which game's cards a page shows. An address may name one, as `#/album/of/GAME` does.

/** @import { Holdings } from "./holdings.js" */

import { h, recall, remember, titleOf } from "../../helpers.js";

/**
 * `game` is undefined for the shop's first game, and `params` are the address's other parts.
 * A page's plain address shows the game that the player chose last.
 * @param {import("../../helpers.js").App} app
 */
export async function chosenGame({ client, params }) {
  const isNamed = params[0] === "of", wanted = isNamed ? params[1] : !params.length && recall("collection");
  /** @type {string | undefined} */
  const game = wanted && (await client.get("/v1/collections")).games.includes(wanted) ? wanted : undefined;
  if (isNamed && game) remember("collection", game);
  return { game, params: params.slice(isNamed ? 2 : 0) };
}

/** @param {string} page @param {string} game */
export const addressFor = (page, game) => `#/${page}/of/${game}`;

/** Nothing, in a shop of one game. @param {Holdings} holdings @param {string} page */
export const gameTabs = ({ shop }, page) =>
  shop.games.length > 1 && h("nav", { class: "row game-tabs", "aria-label": "Whose cards" }, shop.games.map((game) =>
    h("a", { class: "button", href: addressFor(page, game), dataset: { key: `game:${game}` }, "aria-current": game === shop.game ? "page" : "false" }, titleOf(game))));

/** The album and the decks of a shop that has only items. @param {string} title */
export const withoutCards = (title) =>
  [h("h1", null, title), h("p", null, "There are no cards to collect here. ", h("a", { href: "#/shop" }, "The shop"), " has packs of items.")];
