// A socket that is always there: it connects again, logs in again, resumes, and repeats what has no outcome.

/** @import * as Wire from "./types.js" */

import { backoff, RunebusError, STALE_TOKEN } from "./api.js";
import { whole } from "./deltas.js";

/** @typedef {"connecting" | "open" | "closed"} Status */
/** @typedef {import("./contracts.js").Listener<any>} Listener */
/**
 * @typedef {object} Caller
 * @property {(outcome: Wire.Outcome) => void} resolve
 * @property {(error: Error) => void} reject
 */
/**
 * @typedef {object} Pending
 * @property {string} text
 * @property {Set<Caller>} callers Each gets an outcome of its own, in turn, so only the first isn't a retry.
 */

const MAX_MESSAGE_BYTES = 32 * 1024;
const HEARTBEAT_SECONDS = 15;

export class Channel {
  clockOffset = 0;
  /** @type {Status} */
  #status = "closed";
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, Pending>} */
  #pending = new Map();
  /** @type {Map<number, Listener & {stream: string, latest?: Wire.Update}>} */
  #subscriptions = new Map();
  /** Timers that end with the socket. @type {Set<ReturnType<typeof setTimeout>>} */
  #timers = new Set();
  #number = 0;
  #failures = 0;
  #api;
  #WebSocket;
  #onStatus;

  /**
   * @param {import("./api.js").Api} api
   * @param {new (url: string) => any} Socket @param {(status: Status) => void} onStatus
   */
  constructor(api, Socket, onStatus) {
    this.#api = api;
    this.#WebSocket = Socket;
    this.#onStatus = onStatus;
  }

  /** @param {Wire.Send} message @param {number} timeout @returns {Promise<Wire.Outcome>} */
  async send(message, timeout) {
    const { id } = message;
    const text = JSON.stringify(message);
    // The gateway couldn't say which message these refusals were for.
    if (!/^[!-~]{1,200}$/.test(id)) throw failure("bad_request", "an id is 1 to 200 visible ASCII characters");
    if (new TextEncoder().encode(text).length > MAX_MESSAGE_BYTES) throw failure("too_large", "the command is too large");
    const pending = this.#pending.get(id) ?? { text, callers: new Set() };
    if (pending.text !== text) throw failure("id_reused", `another command with the id ${id} is still waiting for its outcome`);
    let timer;
    /** @type {Caller | undefined} */
    let caller;
    try {
      return await new Promise((resolve, reject) => {
        const unknown = { code: "outcome_unknown", message: "the gateway is away or busy" };
        timer = setTimeout(() => reject(new RunebusError(unknown, { id })), timeout * 1000);
        this.#pending.set(id, pending);
        if (pending.callers.add((caller = { resolve, reject })).size === 1) this.#post(text);
      });
    } finally {
      clearTimeout(timer);
      if (caller) pending.callers.delete(caller);
      if (!pending.callers.size && this.#pending.get(id) === pending) this.#pending.delete(id);
    }
  }

  /** @param {string} stream @param {Listener} listener */
  subscribe(stream, listener) {
    const subscription = ++this.#number;
    this.#subscriptions.set(subscription, { ...listener, stream });
    this.#resume(subscription);
    return () => {
      if (this.#subscriptions.delete(subscription)) this.#post(JSON.stringify({ type: "unsubscribe", subscription }));
    };
  }

  /** @param {RunebusError} [cause] Without one, subscribers aren't told. */
  close(cause) {
    const subscribers = cause ? [...this.#subscriptions.values()] : [];
    this.#subscriptions.clear();
    this.#hangUp("closed");
    const error = cause ?? failure("closed", "the client was closed");
    for (const { callers } of this.#pending.values()) for (const { reject } of callers) reject(error);
    this.#pending.clear();
    for (const { onError = console.error } of subscribers) onError(error);
  }

  /** What is posted before the welcome is sent then, from the tables. @param {string} text */
  #post(text) {
    if (this.#status === "open") this.#socket?.send(text);
    else if (this.#status === "closed") this.#connect();
  }

  /** @param {number} subscription */
  #resume(subscription) {
    const wanted = this.#subscriptions.get(subscription);
    if (!wanted) return;
    const { stream, after, include, onIntro } = wanted;
    const deltas = include?.length ? { deltas: true, part_deltas: true } : {};
    this.#post(JSON.stringify({ type: "subscribe", subscription, stream, after, include, intro: onIntro && true, ...deltas }));
  }

  /** @param {string} id */
  #resend(id) {
    const pending = this.#pending.get(id);
    if (pending) this.#post(pending.text);
  }

  #connect() {
    if (!this.#WebSocket) throw new TypeError("no WebSocket here: install the npm package, or give the option `WebSocket`");
    /** @type {WebSocket} */
    const socket = (this.#socket = new this.#WebSocket(`ws${this.#api.url.slice("http".length)}/v1/socket`));
    /** @type {Wire.ServerMessage | null} */
    let last = null;
    let isHeard = false;
    const heartbeat = () => {
      if (!isHeard) return this.#recover(null);
      isHeard = false;
      this.#post('{"type":"ping"}');
      this.#later(HEARTBEAT_SECONDS, heartbeat);
    };
    this.#later(HEARTBEAT_SECONDS, heartbeat);
    socket.onopen = () => this.#sayHello();
    socket.onclose = socket.onerror = () => this.#recover(last?.type === "problem" && !last.subscription ? last : null);
    socket.onmessage = ({ data }) => {
      isHeard = true;
      this.#deliver((last = /** @type {Wire.ServerMessage} */ (JSON.parse(data))));
    };
    this.#setStatus("connecting");
  }

  #sayHello() {
    this.#socket?.send(JSON.stringify({ type: "hello", token: this.#api.token ?? "" }));
  }

  /** @param {Wire.Problem | null} problem Why the gateway closed the socket, if it said. */
  #recover(problem) {
    this.#hangUp("connecting");
    const wait = (problem?.retry_after ?? 0) + backoff(this.#failures++);
    if (!problem || problem.retry_after != null) this.#later(wait, () => this.#connect());
    else if (!STALE_TOKEN.includes(problem.error.code) || !this.#api.login) this.close(new RunebusError(problem.error));
    else this.#later(wait, () => this.#refreshThen(() => this.#connect()));
  }

  /** @param {() => void} next Skipped if the socket has changed by then. */
  async #refreshThen(next) {
    const timers = this.#timers;
    const error = await this.#api.refresh().catch((/** @type {RunebusError} */ error) => error);
    if (timers !== this.#timers) return;
    if (error && error.retryAfter === null && error.code !== "unreachable") this.close(error);
    else next();
  }

  /** @param {Wire.ServerMessage} message */
  #deliver(message) {
    if (message.type === "welcome") {
      this.#welcome(message);
    } else if (message.type === "outcome") {
      if (message.retry_after == null) this.#answer(message);
      else this.#later(message.retry_after, () => this.#resend(message.id));
    } else if (message.type === "subscribed") {
      if (message.intro) this.#subscriptions.get(message.subscription)?.onIntro?.(message.intro);
    } else if (message.type === "update" || message.type === "problem") {
      const number = message.subscription ?? 0;
      const subscriber = this.#subscriptions.get(number);
      if (!subscriber) return;
      if (message.type === "update") {
        subscriber.after = message.version;
        subscriber.onIntro = undefined;
        subscriber.latest = whole(subscriber.latest, message);
        // A copy, since the next patch applies to ours.
        subscriber.onUpdate(structuredClone(subscriber.latest));
      } else if (message.retry_after != null) {
        this.#later(message.retry_after, () => this.#resume(number));
      } else {
        this.#subscriptions.delete(number);
        (subscriber.onError ?? console.error)(new RunebusError(message.error));
      }
    }
  }

  /** @param {Wire.Outcome} outcome */
  #answer(outcome) {
    const callers = this.#pending.get(outcome.id)?.callers;
    const [first] = callers ?? [];
    if (!callers || !first) return;
    callers.delete(first);
    first.resolve(outcome);
    if (callers.size) this.#resend(outcome.id);
  }

  /** @param {Wire.Welcome} welcome */
  #welcome({ now, expires_in }) {
    this.clockOffset = now - Date.now();
    this.#failures = 0;
    // A day at most, since a longer delay would overflow the timer.
    const renewal = Math.min(Math.max(expires_in * 0.7, 0.5), 86_400);
    if (this.#api.login) this.#later(renewal, () => this.#refreshThen(() => this.#sayHello()));
    if (this.#status === "open") return;
    this.#status = "open";
    for (const subscription of this.#subscriptions.keys()) this.#resume(subscription);
    for (const id of this.#pending.keys()) this.#resend(id);
    this.#onStatus("open");
  }

  /** @param {Status} status */
  #hangUp(status) {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#timers = new Set();
    const socket = this.#socket;
    this.#socket = null;
    if (socket) {
      socket.onopen = socket.onclose = socket.onmessage = null;
      socket.onerror = () => {};
      socket.close();
    }
    this.#setStatus(status);
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status !== this.#status) this.#onStatus((this.#status = status));
  }

  /** @param {number} seconds @param {() => void} action */
  #later(seconds, action) {
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      action();
    }, seconds * 1000);
    this.#timers.add(timer);
  }
}

/** @param {string} code @param {string} message */
const failure = (code, message) => new RunebusError({ code, message });
