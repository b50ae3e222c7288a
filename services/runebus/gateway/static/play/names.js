// What players and games are called.

import { words } from "../ui/text.js";

/** @type {Record<string, string>} */
const TITLES = { elementar: "ElementarClash", army: "Army Battle", tcg: "Card Duel" };

export const titleOf = (/** @type {string} */ game) => TITLES[game] ?? words(game);

/**
 * @param {import("../client/runebus.js").RunebusClient} client @param {readonly string[]} actors At most 200.
 * @returns {Promise<(actor: string) => string>}
 */
export async function namesOf(client, actors) {
  const players = [...new Set(actors)].filter((actor) => actor.startsWith("player."));
  const names = players.length ? await client.get("/v1/names", { actor: players }) : {};
  return (actor) => {
    const [kind, ...rest] = actor.split(".");
    return names[actor] ?? (kind === "bot" ? `${words(rest[0])} bot` : `Guest ${actor.slice(-4)}`);
  };
}
