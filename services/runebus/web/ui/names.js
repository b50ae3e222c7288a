// What players are called.

import { words } from "./text.js";

/**
 * @param {import("../client/runebus.js").RunebusClient} client @param {readonly string[]} actors At most 200.
 * @returns {Promise<(actor: string) => string>}
 */
export async function namesOf(client, actors) {
  const players = [...new Set(actors)].filter((actor) => actor.startsWith("player."));
  const names = players.length ? await client.get("/v1/names", { actor: players }) : {};
  return (actor) => nameFrom(names, actor);
}

/** @param {Record<string, string | null>} names @param {string} actor */
export function nameFrom(names, actor) {
  const [kind, ...rest] = actor.split(".");
  if (kind === "player") return names[actor] ?? `Guest ${actor.slice(-4)}`;
  // A bot's actor ends in its seat, which tells those at a large table apart.
  return kind === "bot" ? `${words(rest[0])} bot${Number(rest[1]) > 1 ? ` ${rest[1]}` : ""}` : actor;
}
