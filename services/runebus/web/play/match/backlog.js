// Shows updates one after another, each once the one before has been animated.

/** @import * as Wire from "../../client/types.js" */

// With more than this still to animate, as after a long time offline, the view jumps to the present.
const MAX_BACKLOG = 40;

/** @param {(update: Wire.Update) => Promise<void>} show @param {(updates: Wire.Update[]) => void} onSkipped */
export function backlog(show, onSkipped) {
  /** The first is being shown. @type {Wire.Update[]} */
  const waiting = [];
  return {
    /** @param {Wire.Update} update */
    async add(update) {
      if (waiting.push(update) > 1) return;
      while (waiting.length) {
        if (waiting.length > MAX_BACKLOG) onSkipped(waiting.splice(0, waiting.length - 1));
        // One update that can't be drawn mustn't stop the rest.
        await show(waiting[0]).catch(reportError);
        waiting.shift();
      }
    },
    stop: () => void waiting.splice(0),
  };
}
