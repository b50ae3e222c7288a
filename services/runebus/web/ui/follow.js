/** @import { Update } from "../client/types.js" */

import { refreshAt } from "./server-time.js";
import { refusalText } from "./text.js";

/**
 * Subscribe to a stream, with its view. It resolves, once the present has come, with the way to stop.
 * A view that time alone changes says when, in `changes_at`. It then comes again, in an update with no events.
 * @param {import("./extensions.js").App} app @param {string} stream An id, or a kind alone for the player's own.
 * @param {(update: Update) => void} onUpdate @returns {Promise<() => void>}
 */
export function follow({ client, toast }, stream, onUpdate) {
  let [version, stopWaiting] = [-1, () => {}];

  /** @param {Update} update */
  function take(update) {
    version = update.version;
    stopWaiting();
    stopWaiting = refreshAt(client, update.view?.changes_at, async () => {
      const present = await client.get(`/v1/streams/${stream}`, { include: "view" });
      // Any other version comes by the socket, with its own view.
      if (present.version === version) take({ ...present, events: [] });
    });
    onUpdate(update);
  }

  return new Promise((resolve, reject) => {
    const stop = () => ((version = -1), stopWaiting(), unsubscribe());
    const unsubscribe = client.subscribe(stream, {
      include: ["view"],
      onUpdate: (update) => (take(update), resolve(stop)),
      onError: (error) => (toast(refusalText(error)), reject(error)),
    });
  });
}
