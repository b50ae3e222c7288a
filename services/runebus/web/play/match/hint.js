// Asks the server what a bot would play, and offers to play it.

/** @import * as Wire from "../../client/types.js" */

import { RunebusError } from "../../client/runebus.js";
import { h, render } from "../../ui/dom.js";
import { button } from "../../ui/forms.js";
import { refusalText, sentence } from "../../ui/text.js";

/**
 * @param {import("../../client/runebus.js").RunebusClient} client @param {import("../../ui/games.js").Table} table
 * @param {(move: Wire.Hint["move"]) => void} pointAt
 */
export function hints(client, table, pointAt) {
  const node = h("div", { class: "match-note", role: "status", "aria-label": "Hint" });
  /** For the position on the screen. @type {Promise<Wire.Hint> | undefined} */
  let asked;

  /** @returns {Promise<Wire.Hint>} */
  const request = () => client.request("POST", `/v1/matches/${table.stream}/hint`);

  /** A quick player only waits a little longer. @param {unknown} error */
  async function again(error) {
    const seconds = error instanceof RunebusError && error.retryAfter;
    if (!seconds) throw error;
    await new Promise((done) => setTimeout(done, seconds * 1000));
    return request();
  }

  function clear() {
    asked = undefined;
    render(node);
  }

  async function ask() {
    const question = (asked ??= request().catch(again));
    render(node, h("p", { class: "muted" }, "Thinking…"));
    try {
      const { move, text } = await question;
      if (question !== asked) return;
      const play = button("play-hint", "Play it", () => table.send(move), { primary: true });
      const close = button("close-hint", "Close", () => render(node));
      render(node, h("p", null, h("strong", null, "Hint: "), table.named(sentence(text))), h("div", { class: "row" }, close, play));
      pointAt(move);
    } catch (error) {
      if (question !== asked) return;
      clear();
      table.toast(refusalText(error));
    }
  }

  return { node, ask, clear };
}
