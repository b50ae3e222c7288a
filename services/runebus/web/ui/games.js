// What a game brings in its `web` folder: a view, a cover and rules. See docs/games/view.md.

/** @import * as Wire from "../client/types.js" */

import { h } from "./dom.js";
import installed from "./installed.js";
import { GATEWAY } from "./site.js";
import { words } from "./text.js";

/**
 * @typedef {object} Table
 * @property {string} stream
 * @property {any} content The content that the match has pinned.
 * @property {(command: Wire.Send["command"]) => Promise<Wire.Outcome>} send The page shows any refusal.
 * @property {boolean} readOnly
 * @property {(seat: number) => string} nameOfSeat
 * @property {(text: string) => string} named The server's words, with names in place of "seat 0" and of actors.
 * @property {(move: Wire.Send["command"]) => Promise<string | null>} whyNot Null if the move would be accepted.
 * @property {(move: Wire.Send["command"]) => string | null} cautionFor What `send` would ask about first.
 * @property {(text: string) => void} toast
 * @property {Draft} draft
 */
/** One value for each match. It is recalled only under the `key` that it was kept under, such as the round.
 * @typedef {{recall(key: unknown): any, keep(key: unknown, value: unknown): void, clear(): void}} Draft */
/** @typedef {{type: string, seat: number, name: string, text: string, target?: string}} AsideMade */
/** @typedef {{mount(root: HTMLElement, table: Table): GameView, needsText?: boolean, nameThings?(text: string, view: any): string}} GameModule */
/** @typedef {{show(update: Wire.Update): void | Promise<void>, aside?(event: AsideMade): void, hint?(move: Wire.Hint["move"]): void, draftMove?(): Wire.Send["command"] | null, destroy(): void}} GameView */

const GAMES_KEPT_MS = 60_000;
/** @type {{games: Promise<readonly Wire.GameFacts[]>, until: number} | undefined} */
let kept;

/**
 * The games that the server hosts. All parts of a page share one answer, for up to a minute.
 * @param {import("../client/runebus.js").RunebusClient} client
 */
export function hostedGames(client) {
  if (!kept || kept.until < Date.now()) {
    kept = { games: client.get("/v1/games"), until: Date.now() + GAMES_KEPT_MS };
    kept.games.catch(() => (kept = undefined));
  }
  return kept.games;
}

/** @param {string} game */
export const filesOf = (game) => (Object.hasOwn(installed.games, game) ? installed.games[game] : null);

/**
 * The name of the files for a match that began under these rules: an earlier version's, if it has its own.
 * @param {string} game @param {number} rules @returns {string}
 */
export const versionOf = (game, rules) =>
  filesOf(game)?.earlier.find(([kept]) => kept >= rules)?.[1] ?? game;

/** The URL of a game's folder, with a slash at the end. @param {string} game */
export const folderOf = (game) => `${GATEWAY}ui/games/${game}/`;

/** The games that have this script at the top of their folder. @param {string} script */
export const gamesWith = (script) =>
  Object.keys(installed.games).filter((game) => !game.includes("~") && installed.games[game].scripts.includes(script));

/** @param {string} game */
export const titleOf = (game) => filesOf(game)?.title ?? words(game);

/** @param {string} game */
export function cover(game) {
  const own = filesOf(game)?.cover;
  return h("div", { class: "cover", vars: { picture: `url("${own ? folderOf(game) + own : `${GATEWAY}ui/cover.svg`}")` } });
}

/** @param {string} game */
export const rulesLink = (game) => !!filesOf(game)?.rules && h("a", { href: `#/rules/${game}` }, "Rules");

/**
 * The table of a spectator or of a replay.
 * @param {string} stream @param {unknown} content @param {readonly string[]} seats @param {(actor: string) => string} nameOf
 * @returns {Table}
 */
export function watchersTable(stream, content, seats, nameOf) {
  const actors = seats.map((actor) => actor.replace(/\W/g, "\\$&")).sort().reverse();
  // One pass replaces both, so that no name is searched in its turn.
  const mentions = new RegExp(`${actors.join("|")}|\\b[Ss]eat (\\d+)\\b`, "g");
  return {
    stream,
    content,
    readOnly: true,
    nameOfSeat: (seat) => nameOf(seats[seat]),
    named: (text) => text.replace(mentions, (mention, seat) => nameOf(seats[Number(seat)] ?? mention)),
    send: () => Promise.reject(new Error("only a seat can move")),
    whyNot: async () => null,
    cautionFor: () => null,
    toast() {},
    draft: { recall: () => null, keep() {}, clear() {} },
  };
}

/**
 * The generic view stands in for one that is missing or can't be loaded, so the match can still be played.
 * @param {string} game @returns {Promise<GameModule>}
 */
export async function loadGameView(game) {
  if (filesOf(game)?.scripts.includes("view.js")) {
    try {
      const view = await import(`${folderOf(game)}view.js`);
      if (typeof view.mount !== "function") throw new TypeError("it exports no function `mount`");
      return view;
    } catch (error) {
      console.error(`The view.js of the game ${game} is left out:`, error);
    }
  }
  return import("./generic.js");
}
