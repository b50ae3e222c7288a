// What players and bots are called.

import installed from "./installed.js";
import { words } from "./text.js";

// Every game that can be searched has these.
const SEARCHERS = { "search-easy": "Easy bot", search: "Medium bot", "search-hard": "Hard bot" };

/**
 * @param {import("../client/runebus.js").RunebusClient} client @param {readonly string[]} actors At most 200.
 * @param {string} [game] If the actors are one match's seats.
 * @returns {Promise<(actor: string) => string>}
 */
export async function namesOf(client, actors, game) {
  const players = [...new Set(actors)].filter((actor) => actor.startsWith("player."));
  const names = players.length ? await client.get("/v1/names", { actor: players }) : {};
  const nameOf = (/** @type {string} */ actor) => nameFrom(names, actor);
  return game ? namesAt({ game, seats: actors }, nameOf) : nameOf;
}

/** @param {Record<string, string | null>} names @param {string} actor */
export function nameFrom(names, actor) {
  if (actor.startsWith("player.")) return names[actor] ?? `Guest ${actor.slice(-4)}`;
  const bot = botOf(actor);
  return bot ? botName(bot) : actor;
}

/**
 * `nameOf` for one match. Its bots get the game's own names, and a number if there are several of a name.
 * @param {{game: string, seats: readonly string[]}} match @param {(actor: string) => string} nameOf
 */
export function namesAt({ game, seats }, nameOf) {
  return (/** @type {string} */ actor) => {
    const bot = botOf(actor);
    if (!bot) return nameOf(actor);
    const alike = seats.filter((each) => botOf(each) === bot);
    return botName(bot, game) + (alike.length > 1 && alike.includes(actor) ? ` ${alike.indexOf(actor) + 1}` : "");
  };
}

/** @param {string} bot @param {string} [game] */
export function botName(bot, game = "") {
  return new Map(Object.entries({ ...SEARCHERS, ...installed.bots[game] })).get(bot) ?? `${words(bot)} bot`;
}

/** A bot's actor is `bot.NAME.SEAT`. @param {string} actor */
const botOf = (actor) => /^bot\.(.+?)(\.\d+)?$/.exec(actor)?.[1];
