// The gateway's HTTP side, and the login that both sides use.

/** @import * as Wire from "./types.js" */
/** @typedef {Record<string, string | number | boolean | null | undefined | readonly string[]>} Query */

const TOKENS = "/v1/tokens";
const LOGINS = "/v1/logins";
const SAFE_TO_REPEAT = [TOKENS, "/v1/logins/oidc", "/v1/account/links"];
// A refresh may mend these: after a change of the gateway's secret, only refresh tokens still work.
export const STALE_TOKEN = ["token_expired", "unauthenticated"];

/** `code` is the gateway's, or `unreachable` or `closed`. */
export class RunebusError extends Error {
  /** @param {Wire.Refusal} refusal @param {{retryAfter?: number | null, id?: string}} [more] */
  constructor({ code, message }, { retryAfter = null, id } = {}) {
    super(message);
    this.name = "RunebusError";
    this.code = code;
    /** Seconds after which the same request may work, or null. */
    this.retryAfter = retryAfter;
    /** The command's, if its outcome is unknown. */
    this.id = id;
  }
}

/** Seconds to wait after this many failures in a row. It is random, so that clients don't return all at once. */
export const backoff = (/** @type {number} */ failures) => Math.min(0.05 * 2 ** failures, 3) * (0.5 + Math.random());

/** One spelling of a gateway's URL, which may have been copied from the address bar. @param {string} text */
function gatewayUrl(text) {
  if (!/^\s*https?:\/\/[^/]/i.test(text)) throw new TypeError(`a gateway's URL is like http://127.0.0.1:8470, not ${text}`);
  const { origin, pathname, hash } = new URL(text);
  const path = pathname.replace(/\/*(\/index\.html)?$/, "");
  // A page's address always has a fragment. Without one, /console may be a proxy's path for the gateway.
  return origin + (hash ? path.replace(/\/console$/, "") : path);
}

export class Api {
  /** @type {Promise<void> | null} */
  #refreshing = null;
  #timeout;
  #onLogin;

  /**
   * @param {string} url @param {Wire.Login | null} login @param {string | undefined} token
   * @param {number} timeout @param {(login: Wire.Login | null) => void} onLogin
   */
  constructor(url, login, token, timeout, onLogin) {
    this.url = gatewayUrl(url);
    this.login = login;
    this.token = login?.token ?? token;
    this.#timeout = timeout;
    this.#onLogin = onLogin;
  }

  /** @param {Wire.Login | null} login */
  keep(login) {
    this.login = login;
    this.token = login?.token;
    this.#onLogin(login);
  }

  /** @param {boolean} everywhere */
  async logOut(everywhere) {
    const leaving = new Api(this.url, this.login, this.token, this.#timeout, () => {});
    this.keep(null);
    try {
      await leaving.request("DELETE", LOGINS, undefined, { everywhere });
    } catch (error) {
      // This login has ended already, which says nothing of the others.
      if (everywhere || !(error instanceof RunebusError && error.code === "unauthenticated")) throw error;
    }
  }

  refresh() {
    this.#refreshing ??= this.#refresh().finally(() => (this.#refreshing = null));
    return this.#refreshing;
  }

  async #refresh() {
    const refreshToken = this.login?.refresh_token;
    if (!refreshToken) throw new RunebusError({ code: "unauthenticated", message: "log in first" });
    // Somebody else may have logged in by the time the answer comes.
    const isCurrent = () => this.login?.refresh_token === refreshToken;
    try {
      const login = await this.request("POST", TOKENS, { refresh_token: refreshToken });
      if (isCurrent()) this.keep(login);
    } catch (error) {
      if (error instanceof RunebusError && error.code === "unauthenticated" && isCurrent()) this.keep(null);
      throw error;
    }
  }

  /**
   * What is safe to repeat is repeated until the timeout, while the gateway is away or busy.
   * @param {string} method @param {string} path @param {unknown} [body] @param {Query} [query]
   * @returns {Promise<any>}
   */
  async request(method, path, body, query = {}) {
    const isSafe = ["GET", "DELETE"].includes(method) || SAFE_TO_REPEAT.includes(path) || /\/(commands|forks)$/.test(path);
    const limit = this.#timeout * 1000;
    let deadline = Date.now() + limit;
    let mayRefresh = this.login !== null && path !== TOKENS;
    for (let failures = 0; ; failures++) {
      const began = Date.now();
      try {
        return await this.#once(method, path, body, query);
      } catch (error) {
        if (!(error instanceof RunebusError)) throw error;
        // No try lasts this long unless the device has slept, and that time doesn't count.
        if (Date.now() - began > 2 * limit) deadline = Date.now() + limit;
        const wait = error.code === "unreachable" ? backoff(failures) : error.retryAfter;
        if (STALE_TOKEN.includes(error.code) && mayRefresh) {
          mayRefresh = false;
          await this.refresh();
        } else if (isSafe && wait !== null && Date.now() + wait * 1000 < deadline) {
          await new Promise((resolve) => setTimeout(resolve, wait * 1000));
        } else {
          throw error;
        }
      }
    }
  }

  /** @param {string} method @param {string} path @param {unknown} body @param {Query} query */
  async #once(method, path, body, query) {
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(query)) {
      for (const item of [value ?? []].flat()) url.searchParams.append(name, String(item));
    }
    /** @type {Record<string, string>} */
    const headers = { "content-type": "application/json" };
    if (this.token) headers.authorization = `Bearer ${this.token}`;
    const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(this.#timeout * 1000) };
    let answer;
    try {
      const response = await fetch(url, options);
      answer = JSON.parse((await response.text()) || "null");
      if (response.ok) return answer;
    } catch {
      // No answer, or a proxy's.
    }
    if (answer?.type === "problem") throw new RunebusError(answer.error, { retryAfter: answer.retry_after });
    throw new RunebusError({ code: "unreachable", message: `can't reach the gateway at ${this.url}` });
  }
}
