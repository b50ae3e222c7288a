// What the console calls players, bots, operators and services. No page shows an actor in place of a name.

/** @import * as Wire from "../client/types.js" */
/** @import { RunebusClient } from "../client/runebus.js" */

import { h, render } from "../ui/dom.js";
import { namesAt } from "../ui/names.js";
import { badge, hashFor } from "./parts.js";

const AT_ONCE = 100;
// The gateway's sentences mark an erased player's actor, whose name says so already.
const ACTOR_IN_TEXT = /\b(player\.\d+\.[a-z0-9_-]+|bot\.[a-z0-9_-]+\.\d+|operator\.[0-9a-f]{16}\b)(?: \(erased\))?/;

/** @type {RunebusClient} */
let gateway;
/** Null for an actor that has no account. @type {Map<string, Wire.Person | null>} */
let known = new Map();
/** The actors of the next request. @type {{actors: Set<string>, done: Promise<void>} | null} */
let batch = null;
/** @type {Promise<unknown>} */
let allRead = Promise.resolve();

/** Resolves once every name that has been asked for is drawn. */
export const namesRead = () => allRead;

/** Each page starts afresh, since a player may have been renamed or suspended. @param {RunebusClient} client */
export function forgetNames(client) {
  [gateway, known, batch] = [client, new Map(), null];
}

/** All that is asked for in one go shares a request. @param {readonly string[]} actors */
function lookUp(actors) {
  const unknown = actors.filter((actor) => /^(player|operator)\./.test(actor) && !known.has(actor));
  if (!unknown.length) return null;
  if (!batch) {
    const [wanted, into] = [/** @type {Set<string>} */ (new Set()), known];
    batch = { actors: wanted, done: Promise.resolve().then(() => ((batch = null), read([...wanted], into))) };
    allRead = Promise.allSettled([allRead, batch.done]).then(() => {});
  }
  for (const actor of unknown) batch.actors.add(actor);
  return batch.done;
}

/** @param {string[]} actors @param {typeof known} into */
async function read(actors, into) {
  while (actors.length) {
    const actor = actors.splice(0, AT_ONCE);
    const people = await gateway.get("/v1/operator/names", { actor });
    for (const each of actor) into.set(each, people[each] ?? null);
  }
}

/** @param {string} actor @param {{game: string, seats: readonly string[]}} [match] @returns {string} */
function nameOf(actor, match = { game: "", seats: [] }) {
  const [person, rest] = [known.get(actor), actor.slice(actor.indexOf(".") + 1)];
  if (actor.startsWith("bot.")) return namesAt(match, String)(actor);
  if (actor.startsWith("service.")) return `the ${rest} service`;
  if (person?.status === "erased") return `Erased player ${actor.slice(-4)}`;
  // Players see a guest by the same name.
  if (person) return person.name ?? `Guest ${actor.slice(-4)}`;
  return actor.startsWith("operator.") && person === null ? `${rest} (command line)` : actor;
}

/**
 * For where a name must be plain text.
 * @param {readonly string[]} actors @param {{game: string, seats: readonly string[]}} [match] Names its bots.
 * @returns {Promise<(actor: string) => string>}
 */
export async function namesOf(actors, match) {
  await lookUp(actors);
  return (actor) => nameOf(actor, match);
}

/**
 * An actor's name, which fills itself in. A player's leads to their page, and says if they are suspended.
 * @param {string} actor @param {{game: string, seats: readonly string[]}} [match] Names its bots.
 */
export const actorLink = (actor, match) => nameNode(actor, match, true);

/** @param {string} actor @param {{game: string, seats: readonly string[]} | undefined} match @param {boolean} withStatus */
function nameNode(actor, match, withStatus) {
  const node = h("span", { title: actor }, "…");
  function draw() {
    const name = h("bdi", null, nameOf(actor, match));
    if (!actor.startsWith("player.")) return render(node, name);
    const mark = withStatus && known.get(actor)?.status === "suspended" && [" ", badge("suspended", "bad")];
    render(node, h("a", { href: hashFor("player", "", { who: actor }) }, name), mark);
  }
  const asked = lookUp([actor]);
  if (asked) asked.then(draw, draw);
  else draw();
  return node;
}

/** A sentence with names in place of its actors. @param {string} text */
export const withNames = (text) =>
  text.split(ACTOR_IN_TEXT).map((part, index) => (index % 2 ? nameNode(part, undefined, false) : part));
