// The player's profile, followed for as long as they are logged in. All asking for a match goes through it.

/** @import * as Wire from "../../wire.js" */
/** @import { App } from "../../helpers.js" */

import { follow } from "../../helpers.js";

/** @typedef {{game: string, mode: string, seats: number, turn_seconds: number, bots?: string[]}} Terms */
/** @typedef {{match: string, terms: Terms, seats: string[], stake: number, rematch_wanted_by: string[]}} Seating */
/**
 * @typedef {object} Ticket
 * @property {"waiting" | "pairing"} status
 * @property {Terms | null} terms An invitation's guest has none.
 * @property {string | null} code
 * @property {string | null} rematch_of
 * @property {number} since
 * @property {number} expires
 * @property {number} bid
 */
/** @typedef {{ladder_wait?: {match: string, until: number} | null, stake_limit?: number | null}} FairPlay */
/** @typedef {Wire.PublicProfile & FairPlay & {ticket: Ticket | null, playing: Seating[], recent: Seating[]}} ProfileView */

/** By session. @type {WeakMap<AbortSignal, Promise<Profile>>} */
const profiles = new WeakMap();

/** The one profile that all pages and slots of a session share, once it is current. @param {App} app */
export function profileOf(app) {
  let followed = profiles.get(app.session);
  if (!followed) {
    profiles.set(app.session, (followed = new Profile(app.client).follow(app)));
    followed.catch(() => profiles.delete(app.session));
  }
  return followed;
}

class Profile {
  /** @type {ProfileView} */
  view = { standings: {}, achievements: [], ticket: null, playing: [], recent: [] };
  /** @type {Set<(events: Wire.Update["events"]) => void>} */
  #listeners = new Set();
  #client;

  /** @param {App["client"]} client */
  constructor(client) {
    this.#client = client;
  }

  /** Resolves once `view` is the present. @param {App} app */
  async follow(app) {
    const stop = await follow(app, "profile", ({ view, events }) => {
      this.view = view ?? this.view;
      for (const listener of this.#listeners) listener(events);
    });
    app.session.addEventListener("abort", stop);
    return this;
  }

  /** @param {(events: Wire.Update["events"]) => void} listener @returns {() => void} Stops listening. */
  listen(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** A sentence, if the player must still wait to join a ladder. */
  ladderWait() {
    const seconds = Math.ceil(((this.view.ladder_wait?.until ?? 0) - this.#client.now()) / 1000);
    const left = seconds < 120 ? `${seconds} s` : `${Math.ceil(seconds / 60).toLocaleString("en")} min`;
    return seconds > 0 && `You left a ladder match early, and can join a ladder again in ${left}.`;
  }

  /** Rejects with the refusal's message, which the shell shows if nobody else does. @param {Wire.Send["command"]} command */
  async ask(command) {
    const { error } = await this.#client.send("profile", command);
    if (error) throw new Error(error.message);
  }
}
