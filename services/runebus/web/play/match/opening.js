// All that a match's page needs before it can draw. One subscription brings it.

/** @import * as Wire from "../../client/types.js" */
/** @import { RunebusClient } from "../../client/runebus.js" */

import { loadGameView, versionOf } from "../../ui/games.js";
import { nameFrom, namesAt } from "../../ui/names.js";

/** @typedef {NonNullable<Wire.Subscribe["include"]>} Parts */
/** @typedef {{onUpdate(update: Wire.Update): void, onError(error: Error): void}} Listener */
/**
 * @typedef {object} Opened
 * @property {Wire.MatchIntro} intro
 * @property {Wire.Update & {match: Wire.MatchFacts}} present
 * @property {(listener: Listener) => void} listen Gives it all that has come since the present, and will come.
 * @property {() => void} unsubscribe
 */

/** @type {Parts} */
const INCLUDE = ["view", "moves", "narration", "previews", "side"];

/** @param {RunebusClient} client @param {string} stream */
export async function openMatch(client, stream) {
  if (!/^match\.[\w.-]+$/.test(stream)) throw new Error("There is no such match. Check the link.");
  let opened = await subscribe(client, stream, INCLUDE);
  const files = versionOf(opened.present.match.game, opened.present.match.rules ?? 1);
  const module = await loadGameView(files);
  // The drawing costs more than all the rest, so only a view that shows it gets it.
  if (module.needsText) opened = await subscribe(client, stream, [...INCLUDE, "text"]).finally(opened.unsubscribe);
  const { intro, present, listen, unsubscribe } = opened;
  const nameOf = namesAt(present.match, (actor) => nameFrom(intro.names, actor));
  const recent = [{ ...present, narration: intro.narration, events: present.match.finished ? [{ type: "match_finished" }] : [] }];
  return { present, files, content: intro.content, module, nameOf, recent, hasUndo: intro.undo, listen, unsubscribe };
}

/** @param {RunebusClient} client @param {string} stream @param {Parts} include @returns {Promise<Opened>} */
function subscribe(client, stream, include) {
  return new Promise((resolve, reject) => {
    /** @type {Wire.MatchIntro} */
    let intro;
    /** @type {((listener: Listener) => void)[]} */
    const unheard = [];
    /** @type {Listener} */
    let listener = {
      onError: reject,
      onUpdate(present) {
        listener = {
          onUpdate: (update) => unheard.push((next) => next.onUpdate(update)),
          onError: (error) => unheard.push((next) => next.onError(error)),
        };
        resolve({ intro, present: /** @type {Opened["present"]} */ (present), listen, unsubscribe });
      },
    };
    /** @param {Listener} next */
    function listen(next) {
      listener = next;
      for (const tell of unheard.splice(0)) tell(next);
    }
    const unsubscribe = client.subscribe(stream, {
      include,
      onIntro: (given) => (intro = given),
      onUpdate: (update) => listener.onUpdate(update),
      onError: (error) => listener.onError(error),
    });
  });
}
