// The Runebus client. Browsers load this folder as it is, so it imports nothing from outside.

/** @import * as Wire from "./types.js" */
/** @import * as Typed from "./contracts.js" */

import { Api, RunebusError } from "./api.js";
import { Channel } from "./channel.js";

export { RunebusError };

/** @typedef {Wire.Login} Login */
/** @typedef {Wire.Outcome} Outcome */
/** @template {Typed.Messages} [M=Typed.AnyMessages] @typedef {Typed.Update<M>} Update */
/** @template {Typed.Messages} [M=Typed.AnyMessages] @typedef {Typed.Match<M>} Match */

/**
 * @typedef {object} ClientOptions
 * @property {Wire.Login | null} [login] One that `onLogin` saved.
 * @property {string} [token] A bare token, which can't be refreshed.
 * @property {number} [timeout] Seconds to wait for an outcome or an answer: 30 by default.
 * @property {(login: Wire.Login | null) => void} [onLogin] Gets each new login, and null when it has ended.
 * @property {(status: import("./channel.js").Status) => void} [onStatus] Gets each change of the socket's status.
 * @property {new (url: string) => any} [WebSocket] A class to use in place of the platform's own.
 */

/**
 * One player's client. It connects when it is first needed, and again whenever the socket drops.
 * @template {Typed.AnyContracts} [C=Typed.Untyped] The `Contracts` that `runebus contracts` writes.
 */
export class RunebusClient {
  #api;
  #channel;
  #timeout;
  #idPrefix = Array.from({ length: 3 }, () => Math.random().toString(36).slice(2, 8)).join("");
  #idNumber = 0;

  /**
   * @param {string} url The gateway's, such as `location.origin`, or the address of one of its pages.
   * @param {ClientOptions} [options]
   */
  constructor(url, options = {}) {
    const { login = null, token, timeout = 30, onLogin = () => {}, onStatus = () => {} } = options;
    this.#timeout = timeout;
    this.#api = new Api(url, login, token, timeout, onLogin);
    this.#channel = new Channel(this.#api, options.WebSocket ?? globalThis.WebSocket, onStatus);
  }

  get login() {
    return this.#api.login;
  }

  /** The server's time in ms since 1970, for a deadline's countdown. */
  now() {
    return Date.now() + this.#channel.clockOffset;
  }

  joinAsGuest() {
    return this.#begin("/v1/guests");
  }

  /** @param {string} name @param {string} password */
  register(name, password) {
    return this.#begin("/v1/accounts", { name, password });
  }

  /** @param {string} name @param {string} password */
  logIn(name, password) {
    return this.#begin("/v1/logins", { name, password });
  }

  /**
   * Log in with an OpenID Connect provider's ID token.
   * @param {string} idToken @param {string} [name] For an account that has none.
   * @param {string} [nonce] One that the token must have.
   */
  signIn(idToken, name, nonce) {
    return this.#begin("/v1/logins/oidc", { id_token: idToken, name, nonce });
  }

  /**
   * Let the ID token's holder sign in to this account. A guest keeps all that it has.
   * @param {string} idToken @param {string} [name] For an account that has none.
   * @param {string} [nonce] One that the token must have.
   */
  async link(idToken, name, nonce) {
    return this.#keepAccount(await this.request("POST", "/v1/account/links", { id_token: idToken, name, nonce }));
  }

  /**
   * Give a guest a name and a password.
   * @param {string} name @param {string} password
   * @returns {Promise<Wire.Account>}
   */
  async upgrade(name, password) {
    return this.#keepAccount(await this.request("PUT", "/v1/account/credentials", { name, password }));
  }

  /** The client forgets the login at once. It rejects if the gateway couldn't be made to end it too. */
  async logOut({ everywhere = false } = {}) {
    this.close();
    await this.#api.logOut(everywhere);
  }

  /**
   * Send a command, again and again under one id if need be. A refusal is an outcome with an `error`.
   * After the timeout it rejects with the code `outcome_unknown` and the `id` with which to ask again.
   * @template {string} Address
   * @param {Address} stream An id, or a kind alone for your own, such as "wallet".
   * @param {Typed.MessagesAt<C, Address>["command"]} command
   * @param {Typed.SendOptions} [options]
   * @returns {Promise<Wire.Outcome>}
   */
  send(stream, command, { id = this.newId(), expect, timeout = this.#timeout } = {}) {
    return this.#channel.send({ type: "send", id, stream, command: /** @type {any} */ (command), expect }, timeout);
  }

  /** A command id that this player has never used. */
  newId() {
    return `${this.#idPrefix}-${++this.#idNumber}`;
  }

  /**
   * Get each update after version `after`, or the present and all that follows, with no gap or repeat.
   * @template {string} Address
   * @param {Address} stream
   * @param {Typed.Listener<Typed.Update<Typed.MessagesAt<C, Address>>>} listener
   * @returns {() => void} Ends the subscription.
   */
  subscribe(stream, listener) {
    return this.#channel.subscribe(stream, listener);
  }

  /**
   * One match, whose commands, events and views have its game's types: `client.match<"elementar">(id)`.
   * @template {keyof C["games"]} [Game=keyof C["games"]]
   * @param {string} id
   * @returns {Typed.Match<C["games"][Game]>}
   */
  match(id) {
    return {
      id,
      send: (command, options) => this.send(id, /** @type {any} */ (command), options),
      subscribe: (listener) => this.#channel.subscribe(id, listener),
    };
  }

  /**
   * Any query. It rejects with a `RunebusError`.
   * @param {string} path @param {import("./api.js").Query} [query]
   */
  get(path, query) {
    return this.#api.request("GET", path, undefined, query);
  }

  /** @param {string} method @param {string} path @param {unknown} [body] */
  request(method, path, body) {
    return this.#api.request(method, path, body);
  }

  /** Close the socket, end every subscription, and reject what still waits for an outcome. */
  close() {
    this.#channel.close();
  }

  /** @param {Wire.Account} account */
  #keepAccount(account) {
    if (this.login) this.#api.keep({ ...this.login, account });
    return account;
  }

  /** @param {string} path @param {Wire.Credentials | Wire.IdToken} [body] @returns {Promise<Wire.Login>} */
  async #begin(path, body) {
    const login = await this.#api.request("POST", path, body);
    // A socket serves one player.
    this.close();
    this.#api.keep(login);
    return login;
  }
}
