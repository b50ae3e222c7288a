// The guided first match: who is offered one, and what a lobby needs to start it. See docs/games/teaching.md.

/** @import * as Wire from "../client/types.js" */

import { filesOf, folderOf } from "./games.js";
import { recall, remember } from "./memory.js";

/**
 * @typedef {object} GuideStep
 * @property {string} text
 * @property {string} [at] A CSS selector for what the step is about.
 * @property {string | string[]} [until] The step ends when a move of this type is accepted.
 * @property {(update: Wire.Update) => boolean} [when] The step waits until this holds.
 */
/** @typedef {{setup?: object, seats?: number, steps: GuideStep[]}} Guide */
/** @typedef {{stream?: string, step?: number, isOver?: boolean}} Progress */

/** @param {string} game @returns {Promise<Guide | null>} */
export async function loadGuide(game) {
  return filesOf(game)?.scripts.includes("guide.js") ? (await import(`${folderOf(game)}guide.js`)).default : null;
}

/** With no `stream` yet, the next match against bots is the guided one. @param {string} game @returns {Progress | null} */
export const guideProgress = (game) => recall(`guide.${game}`);

/** @param {string} game @param {Progress} progress */
export const keepGuideProgress = (game, progress) => remember(`guide.${game}`, progress);

/** Whether this browser has yet to finish or skip the game's guide. @param {string} game */
export const isNewTo = (game) => !guideProgress(game)?.isOver;

/** The terms of a first match. The next match of this game against bots is guided. @param {Wire.GameFacts} game */
export async function firstMatch({ name, beginner_bot }) {
  const { setup, seats } = (await loadGuide(name)) ?? {};
  keepGuideProgress(name, {});
  return { game: name, bot: beginner_bot, setup, seats };
}
