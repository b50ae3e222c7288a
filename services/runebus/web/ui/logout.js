// Logging out, for the game and the console alike.

import { RunebusClient, RunebusError } from "../client/runebus.js";
import { h } from "./dom.js";
import { GATEWAY } from "./site.js";

const QUIET_MS = 1000;

/**
 * The browser forgets the login at once. A notice stays for as long as the gateway hasn't ended it too.
 * @param {RunebusClient} client @param {{everywhere?: boolean}} [options]
 */
export async function logOut(client, options = {}) {
  const { login } = client;
  const notice = h("p", { class: "panel logout-notice", role: "alert" });
  /** @param {string} text */
  function say(text) {
    notice.textContent = `This browser is logged out. ${text}`;
    document.querySelector("main")?.before(notice);
  }
  const unfinished = options.everywhere ? "your other logins go on" : "its record of the login stays valid";
  const late = setTimeout(say, QUIET_MS, `Keep this page open: until the gateway answers, ${unfinished}.`);
  try {
    for (let leaving = client; ; leaving = new RunebusClient(GATEWAY, { login })) {
      try {
        await leaving.logOut(options);
        return notice.remove();
      } catch (error) {
        if (!(error instanceof RunebusError)) throw error;
        if (error.code !== "unreachable" && error.retryAfter === null) {
          return say(`The gateway refused, so ${unfinished}: ${error.message}.`);
        }
        await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
      }
    }
  } finally {
    clearTimeout(late);
  }
}
