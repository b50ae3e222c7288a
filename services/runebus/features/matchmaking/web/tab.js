// What this tab knows that the player's other tabs don't: what it asked for, and whether they are looking at it.

/** @import * as Wire from "../../wire.js" */

// Somebody who hasn't touched the page for this long may have left it open.
const IDLE_MS = 3 * 60_000;

let touchedAt = Date.now();
let prefix = "";
for (const type of ["pointermove", "pointerdown", "keydown", "wheel", "focus"]) {
  addEventListener(type, () => (touchedAt = Date.now()), { passive: true });
}

export const isThere = () => !document.hidden && Date.now() - touchedAt < IDLE_MS;

export const isOnMatchPage = () => location.hash.startsWith("#/match/");

/** By who calls. @type {Map<string, string | false>} */
const calls = new Map();

/** Say it in the tab's title, for a player who is elsewhere. @param {string} caller @param {string | false} text */
export function callBack(caller, text) {
  calls.set(caller, text);
  const title = document.title.startsWith(prefix) ? document.title.slice(prefix.length) : document.title;
  const call = [...calls.values()].find(Boolean);
  prefix = call ? `● ${call} · ` : "";
  document.title = prefix + title;
}

/** Whether the player's latest ticket, or invitation, was asked for in this tab. It survives a reload. */
export class Origin {
  /** The profile's versions. @type {{asked?: number | null, latest?: number, request?: Wire.Send["command"]}} */
  #known = {};
  #key;

  /** @param {string} key */
  constructor(key) {
    this.#key = `runebus.${key}`;
    try {
      this.#known = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}") ?? {};
    } catch {
      // Without storage, it lasts until a reload.
    }
  }

  /** The request, if this tab made it. */
  get request() {
    return this.#known.asked === this.#known.latest ? this.#known.request : undefined;
  }

  /** @param {{asked?: number | null, latest?: number, request?: Wire.Send["command"]}} news */
  note(news) {
    Object.assign(this.#known, news);
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this.#known));
    } catch {
      // As above.
    }
  }
}
