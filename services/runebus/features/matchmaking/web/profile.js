// The player's profile, and their party, followed for as long as they are logged in.

/** @import * as Wire from "../../wire.js" */
/** @import { App } from "../../helpers.js" */

import { follow, namesOf } from "../../helpers.js";
import { Origin } from "./tab.js";

/** @typedef {{game: string, mode: string, seats: number, turn_seconds: number | null, bank?: import("./time-control.js").TimeBank, bots?: string[], teams?: number[], pot?: import("./pots.js").Pot}} Terms */
/** @typedef {{match: string, terms: Terms, seats: string[], seat: number, stake: number, rematch_wanted_by: string[]}} Seating */
/**
 * @typedef {object} Ticket
 * @property {"waiting" | "pairing"} status
 * @property {Terms | null} terms An invitation's guest has none.
 * @property {string | null} code
 * @property {string | null} rematch_of
 * @property {number} since
 * @property {number} expires
 * @property {number} bid
 * @property {number} max_stake
 * @property {boolean} with_party
 * @property {{message: string, until: number} | null} hindered
 */
/** @typedef {{code: string, terms: Terms, until: number, guests: Record<string, boolean>, ready: boolean}} Invitation */
/**
 * @typedef {object} Party
 * @property {string} stream
 * @property {string} code
 * @property {string} leader
 * @property {string[]} members
 * @property {Terms | null} terms Those of the queue that the leader has chosen.
 * @property {string[]} ready
 * @property {(actor: string) => string} nameOf
 */
/** @typedef {{party?: {party: string, code: string, joined: boolean} | null}} Membership */
/** @typedef {{ladder_wait?: {match: string, until: number} | null, stake_limit?: number | null}} FairPlay */
/** @typedef {Wire.PublicProfile & FairPlay & Membership & {changes_at?: number | null, ticket: Ticket | null, invitation?: Invitation | null, playing: Seating[], recent: Seating[]}} ProfileView */

const TICKET_REQUESTS = ["join_queue", "accept_invitation", "play_bot", "rematch"];

/** By session. @type {WeakMap<AbortSignal, Promise<Profile>>} */
const profiles = new WeakMap();

/** The one profile that all pages and slots of a session share, once it is current. @param {App} app */
export function profileOf(app) {
  let followed = profiles.get(app.session);
  if (!followed) {
    profiles.set(app.session, (followed = new Profile(app).follow(app)));
    followed.catch(() => profiles.delete(app.session));
  }
  return followed;
}

class Profile {
  /** @type {ProfileView} */
  view = { standings: {}, achievements: [], ticket: null, playing: [], recent: [] };
  /** @type {Set<(events: Wire.Update["events"]) => void>} */
  #listeners = new Set();
  /** @type {Party | null} */
  party = null;
  /** @type {{stream: string, stop(): void} | null} */
  #followed = null;
  #client;
  /** @type {Promise<unknown>} */
  #asking = Promise.resolve();

  /** @param {App} app */
  constructor({ client, actor }) {
    this.#client = client;
    this.ticketOrigin = new Origin(`ticket.${actor}`);
    this.invitationOrigin = new Origin(`invitation.${actor}`);
  }

  /** Resolves once `view` is the present. @param {App} app */
  async follow(app) {
    const stop = await follow(app, "profile", ({ view, events, version }) => {
      this.view = view ?? this.view;
      if (events.some(({ type }) => type === "ticket_issued")) this.ticketOrigin.note({ latest: version });
      if (events.some(({ type }) => type === "invitation_made")) this.invitationOrigin.note({ latest: version });
      this.#followParty();
      this.#tell(events);
    });
    app.session.addEventListener("abort", () => (stop(), this.#followed?.stop()));
    return this;
  }

  /** @param {Wire.Update["events"]} events */
  #tell(events) {
    for (const listener of this.#listeners) listener(events);
  }

  #followParty() {
    const membership = this.view.party?.joined ? this.view.party : null;
    if (membership?.party === this.#followed?.stream) return;
    this.#followed?.stop();
    this.#followed = this.party = null;
    if (!membership) return;
    const { party: stream, code } = membership;
    let newest = 0;
    const stop = this.#client.subscribe(stream, {
      include: ["view"],
      onUpdate: async ({ view, version }) => {
        if (!view) return;
        newest = version;
        const known = this.party;
        const isKnown = known && view.members.every((/** @type {string} */ each) => known.members.includes(each));
        const nameOf = isKnown ? known.nameOf : await namesOf(this.#client, view.members);
        if (version !== newest || this.#followed?.stop !== stop) return;
        this.party = { ...view, stream, code, nameOf };
        this.#tell([]);
      },
      // The party ends this when the player is no longer a member, and the profile then says why.
      onError: () => {},
    });
    this.#followed = { stream, stop };
  }

  /** The names of the party's members who haven't asked for its match yet. */
  unready() {
    const { party } = this;
    return party?.terms ? party.members.filter((each) => !party.ready.includes(each)).map(party.nameOf) : [];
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

  /** Whether the player's ticket is their seat in their own invitation. */
  isHosting() {
    return !!this.view.invitation && this.view.ticket?.code === this.view.invitation.code;
  }

  /** A sentence, if a ticket keeps the player from asking for another match. */
  whyBusy() {
    const { ticket } = this.view;
    return !!ticket && ticket.terms?.mode !== "bot" && !this.isHosting() && "You are waiting for a match already. Cancel that first.";
  }

  /** Whether the latest ticket is this tab's. Its match may come sooner than the answer to the request. */
  async hasAskedHere() {
    await this.#asking;
    return !!this.ticketOrigin.request;
  }

  /** Rejects with the refusal's message, which the shell shows if nobody else does. @param {Wire.Send["command"]} command */
  async ask(command) {
    const origin = command.type === "invite" ? this.invitationOrigin : TICKET_REQUESTS.includes(command.type) && this.ticketOrigin;
    if (origin && this.isHosting()) await this.ask({ type: "cancel_ticket", away: true });
    const asking = this.#client.send("profile", command).then(({ error, version }) => {
      if (error) throw new Error(error.message);
      if (origin) origin.note({ asked: version, request: command });
    });
    if (origin) this.#asking = Promise.allSettled([this.#asking, asking]);
    await asking;
  }
}
