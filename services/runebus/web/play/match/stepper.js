// Steps through a finished match, as the reader's seat saw it.

/** @import * as Wire from "../../client/types.js" */
/** @import { GameView } from "../../ui/games.js" */

import { h, render } from "../../ui/dom.js";
import { refusalText } from "../../ui/text.js";
import { asSeen } from "./seats.js";

const STEPS_PER_PAGE = 20;

/**
 * @param {object} parts
 * @param {number} parts.last The match's last version.
 * @param {(after: number, limit: number) => Promise<Wire.UpdatePage>} parts.read
 * @param {() => GameView} parts.remount Replaces the view with a read-only one.
 * @param {(update: Wire.Update) => Node[]} parts.onStep Gives the step in words.
 */
export function stepper({ last, read, remount, onStep }) {
  /** By the version that each follows. @type {Map<number, Promise<Wire.UpdatePage>>} */
  const pages = new Map();
  const caption = h("div", { class: "match-note match-step", role: "status", "aria-label": "This step", tabindex: 0 });
  const slider = h("input", { type: "range", min: 1, max: last, value: last, "aria-label": "Step" });
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  /** @param {string} label @param {number} by */
  const stepButton = (label, by) =>
    h("button", { class: "button", dataset: { key: label, repeats: "" }, onclick: () => goTo(wanted + by) }, label);
  const [back, next] = [stepButton("Back", -1), stepButton("Forward", 1)];
  next.ariaDisabled = "true";
  let [wanted, isReading] = [last, false];
  /** Unset while it animates: a reader can't wait for that, so a busy view is replaced. @type {GameView | undefined} */
  let idle;

  /** @param {number} version @returns {Promise<Wire.Update>} */
  async function updateAt(version) {
    for (let after = version - 1 - ((version - 1) % STEPS_PER_PAGE); ; ) {
      const page = pages.get(after) ?? read(after, STEPS_PER_PAGE - (after % STEPS_PER_PAGE));
      pages.set(after, page);
      const { updates } = await page.catch((error) => (pages.delete(after), Promise.reject(error)));
      // A page of large views ends early.
      if (version <= after + updates.length || !updates.length) return updates[version - after - 1];
      after += updates.length;
    }
  }

  /** @type {GameView | undefined} */
  let mounted;
  /** @param {Wire.Update} update */
  async function draw(update) {
    render(caption, h("strong", null, `Step ${update.version} of ${last}`), onStep(update));
    const view = (mounted = idle ?? remount());
    idle = undefined;
    await view.show(asSeen(update));
    if (view === mounted) idle = view;
  }

  /** @param {number} version */
  async function goTo(version) {
    wanted = Math.min(Math.max(version, 1), last);
    slider.valueAsNumber = wanted;
    [back.ariaDisabled, next.ariaDisabled] = [String(wanted === 1), String(wanted === last)];
    // One read at a time, so that dragging the slider doesn't fetch the whole match.
    if (isReading) return;
    isReading = true;
    try {
      let update;
      do update = await updateAt(wanted);
      while (update.version !== wanted);
      if (caption.isConnected) draw(update).catch(reportError);
    } catch (error) {
      render(caption, h("p", null, refusalText(error)));
    }
    isReading = false;
  }

  function begin() {
    goTo(1);
    next.closest(".match")?.scrollIntoView();
    next.focus({ preventScroll: true });
  }

  return { controls: [back, slider, next], caption, begin };
}
