// The player's friends, blocks and invitations, followed for as long as they are logged in.

/** @import * as Wire from "../../wire.js" */
/** @import { App } from "../../helpers.js" */

import { follow, useStylesheet } from "../../helpers.js";

await useStylesheet(new URL("social.css", import.meta.url));

/** @typedef {{player: string, code: string, game: string | null, until: number}} Invitation */
/**
 * @typedef {object} View
 * @property {string[]} friends
 * @property {string[]} requests_sent
 * @property {string[]} requests_received
 * @property {string[]} blocked
 * @property {string[]} muted
 * @property {Invitation[]} invitations_sent
 * @property {Invitation[]} invitations_received
 * @property {{until: number, reason: string} | null} silence
 */
/** @typedef {(events: Wire.Update["events"]) => void} Listener */

/** By session. @type {WeakMap<AbortSignal, Promise<Contacts>>} */
const shared = new WeakMap();

/** What all pages and slots of a session share, once it is current. @param {App} app */
export function contactsOf(app) {
  let followed = shared.get(app.session);
  if (!followed) {
    shared.set(app.session, (followed = new Contacts(app).follow(app)));
    followed.catch(() => shared.delete(app.session));
  }
  return followed;
}

export class Contacts {
  /** @type {View} */
  view = { friends: [], requests_sent: [], requests_received: [], blocked: [], muted: [], invitations_sent: [], invitations_received: [], silence: null };
  /** Those who have written since the player last read. @type {string[]} */
  unread = [];
  /** The friend whose conversation is open. @type {string | null} */
  reading = null;
  /** @type {Set<Listener>} */
  #listeners = new Set();
  /** @type {(() => void) | undefined} */
  #stopSignals;
  #client;

  /** @param {App} app */
  constructor({ client }) {
    this.#client = client;
  }

  /** @param {App} app */
  async follow(app) {
    const stop = await follow(app, "social", ({ view, events }) => {
      this.view = view ?? this.view;
      if (this.view.friends.length) this.followUnread();
      this.#tell(events);
    });
    app.session.addEventListener("abort", () => (stop(), this.#stopSignals?.()));
    return this;
  }

  followUnread() {
    const readAgain = oneAtATime(async () => {
      this.unread = (await this.#client.get("/v1/chat")).players;
      this.#tell([]);
    });
    this.#stopSignals ??= onPosted(this.#client, (room) => room.startsWith("player.") && room !== this.reading, readAgain);
  }

  /** @param {string} friend @param {number} number */
  async markRead(friend, number) {
    await this.#client.request("POST", `/v1/chat/${friend}/read`, { number });
    this.unread = this.unread.filter((each) => each !== friend);
    this.#tell([]);
  }

  /** @param {string} player */
  hears(player) {
    return !this.view.blocked.includes(player) && !this.view.muted.includes(player);
  }

  /** @param {Listener} listener @returns {() => void} Stops listening. */
  listen(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Rejects with the refusal's message. @param {string} type @param {string} player @param {object} [more] */
  async ask(type, player, more) {
    const { error } = await this.#client.send("social", { type, player, ...more });
    if (error) throw new Error(error.message);
  }

  /** @param {Wire.Update["events"]} events */
  #tell(events) {
    for (const listener of this.#listeners) listener(events);
  }
}

/**
 * Calls `act` when a wanted room has a new message, and whenever signals begin, since some may have been missed.
 * @param {App["client"]} client @param {(room: string) => boolean} isWanted @param {() => void} act
 */
export function onPosted(client, isWanted, act) {
  return client.subscribe("signals", {
    onUpdate({ events }) {
      if (!events.length || events.some(({ type, room }) => type === "chat_posted" && isWanted(room))) act();
    },
  });
}

/**
 * Calls that come while `work` runs, or in the pause after it, are answered by one more run.
 * @param {() => Promise<unknown>} work @param {number} [pauseMs]
 */
export function oneAtATime(work, pauseMs = 0) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      // The shell says when the server is away, and signals begin again when it is back.
      await work().catch((error) => error?.code ?? reportError(error));
      if (pauseMs) await new Promise((done) => setTimeout(done, pauseMs));
    }
    isRunning = false;
  };
}
