// A match's history. Its records are all read; states and views, which are large, come a window at a time.

/** @import { RunebusClient } from "../../client/runebus.js" */
/** @import * as Wire from "../../client/types.js" */

const WINDOW = 20;
const WINDOWS_KEPT = 32;

export class Recording {
  /** @type {Wire.Record[]} */
  records = [];
  /** By a move's version, the undos and redos of it. @type {Map<number, Wire.Record[]>} */
  reversals = new Map();
  /** @type {Map<string, any[]>} */
  #windows = new Map();
  #client;
  #path;
  // The gateway shows a match to any actor without a seat as to a spectator.
  #spectator = `player.0.spectator-${Date.now()}`;

  /** @param {RunebusClient} client @param {string} stream */
  constructor(client, stream) {
    this.#client = client;
    this.stream = stream;
    this.#path = `/v1/operator/streams/${encodeURIComponent(stream)}`;
  }

  get created() {
    return /** @type {{game: string, rules: number, seats: string[], teams?: number[], stand_in?: string, rated: boolean, origin: Wire.Origin | null}} */ (
      this.records[0].events[0]
    );
  }

  /** The seat that an actor plays, as its player or as the bot that took it over, or -1. @param {string} actor */
  seatOf(actor) {
    const { seats, stand_in } = this.created;
    return seats.findIndex((own, seat) => actor === own || actor === `bot.${stand_in}.${seat}.stand-in`);
  }

  get finished() {
    const last = this.records.at(-1)?.events.at(-1);
    return last?.type === "match_finished" ? /** @type {Wire.MatchFinished} */ (last) : null;
  }

  /** Whether the move stays undone, as far as the match has gone. @param {number} version */
  isUndone(version) {
    return Boolean(this.reversals.get(version)?.at(-1)?.undoes);
  }

  /** Read the records that are new. @param {AbortSignal} signal @param {(count: number) => void} [progress] */
  async catchUp(signal, progress) {
    for (let hasMore = true; hasMore && !signal.aborted;) {
      /** @type {Wire.RecordPage} */
      const page = await this.#client.get(`${this.#path}/records`, { after: this.records.length, limit: 200 });
      for (const record of page.records) {
        this.records.push(record);
        const move = record.undoes ?? record.redoes;
        if (move) this.reversals.set(move, [...(this.reversals.get(move) ?? []), record]);
      }
      hasMore = page.next !== null;
      progress?.(this.records.length);
    }
  }

  /** The game's full state. @param {number} version @returns {Promise<unknown>} */
  state(version) {
    return this.#read(
      "states",
      version,
      async (page) => (await this.#client.get(`${this.#path}/records`, { ...page, states: true })).states,
    );
  }

  /** Just what the gateway sends a seat, or for null a spectator.
   * @param {number} version @param {number | null} seat @returns {Promise<Wire.Update>} */
  update(version, seat) {
    const query = { actor: seat === null ? this.#spectator : this.created.seats[seat], include: ["view", "text"] };
    return this.#read(
      query.actor,
      version,
      async (page) => (await this.#client.get(`${this.#path}/updates`, { ...page, ...query })).updates,
    );
  }

  /** @param {string} name @param {number} version @param {(page: {after: number, limit: number}) => Promise<any[]>} load */
  async #read(name, version, load) {
    const start = version - 1 - ((version - 1) % WINDOW);
    const key = `${name} ${start}`;
    let items = this.#windows.get(key) ?? [];
    // A page may be cut short by its size, or by the end of a match that has since gone on.
    while (start + items.length < version) {
      const more = await load({ after: start + items.length, limit: WINDOW - items.length });
      if (!more?.length) throw new Error(`${this.stream} has no step ${version}`);
      items = [...items, ...more];
    }
    this.#windows.delete(key);
    this.#windows.set(key, items);
    for (const stale of [...this.#windows.keys()].slice(0, -WINDOWS_KEPT)) this.#windows.delete(stale);
    return items[version - start - 1];
  }
}
