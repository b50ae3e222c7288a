/** @import { Update } from "../client/types.js" */

import { refusalText } from "./text.js";

/**
 * Subscribe to a stream, with its view. It resolves, once the present has come, with the way to stop.
 * @param {import("./extensions.js").App} app @param {string} stream An id, or a kind alone for the player's own.
 * @param {(update: Update) => void} onUpdate @returns {Promise<() => void>}
 */
export function follow({ client, toast }, stream, onUpdate) {
  return new Promise((resolve, reject) => {
    const stop = client.subscribe(stream, {
      include: ["view"],
      onUpdate: (update) => (onUpdate(update), resolve(stop)),
      onError: (error) => (toast(refusalText(error)), reject(error)),
    });
  });
}
