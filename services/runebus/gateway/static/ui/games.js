// Finds a game's view. A game with none of its own gets the generic one.

/** @import * as Wire from "../client/types.js" */

/**
 * @typedef {object} Table
 * @property {string} stream
 * @property {any} content The content that the match has pinned.
 * @property {(command: Wire.Send["command"]) => Promise<Wire.Outcome>} send The page shows any refusal.
 * @property {boolean} readOnly
 */
/** @typedef {{show(update: Wire.Update): void | Promise<void>, destroy(): void}} GameView */
/** @typedef {{mount(root: HTMLElement, table: Table): GameView}} GameModule */

/** The folders in ui/games/. */
const DRAWN = ["army", "elementar", "tcg"];

/** @param {string} name @returns {Promise<GameModule>} */
export function loadGameView(name) {
  return DRAWN.includes(name) ? import(`./games/${name}/view.js`) : import("./generic.js");
}
