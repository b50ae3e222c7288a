// The slider and its buttons.

/** @import { Recording } from "./recording.js" */

import { h, render, s } from "../../ui/dom.js";
import { number } from "../parts.js";

/** @param {Recording} recording @param {(version: number) => void} go */
export function transport(recording, go) {
  const slider = h("input", { type: "range", min: 1, "aria-label": "Step", oninput: () => go(slider.valueAsNumber) });
  const undone = s("svg", { class: "replay-undone", height: 7, "aria-hidden": true });
  const position = h("span", { class: "replay-position" });
  /** @param {string} label @param {string} d @param {() => number} target */
  const button = (label, d, target) =>
    h(
      "button",
      { class: "button", "aria-label": label, title: label, "data-repeats": true, onclick: () => go(target()) },
      s(
        "svg",
        { viewBox: "0 0 12 12", width: 12, height: 12, "aria-hidden": true },
        s("path", { d, fill: "currentColor" }),
      ),
    );
  const element = h(
    "div",
    { class: "replay-transport" },
    button("First step", "M1 1h2v10H1zM11 1v10L3 6z", () => 1),
    button("Previous step", "M10 1v10L2 6z", () => slider.valueAsNumber - 1),
    button("Next step", "M2 1v10l8-5z", () => slider.valueAsNumber + 1),
    button("Last step", "M9 1h2v10H9zM1 1v10l8-5z", () => Infinity),
    h("div", { class: "replay-slider" }, slider, undone),
    position,
  );

  /** @param {number} version */
  function show(version) {
    const last = recording.records.length;
    if (slider.max !== String(last)) {
      const places = [...recording.reversals.keys()].filter((move) => recording.isUndone(move));
      const cross = (/** @type {number} */ move) =>
        s(
          "svg",
          { x: `${(100 * (move - 1)) / (last - 1)}%`, overflow: "visible" },
          s("path", { d: "M-3 0l6 6m0-6l-6 6" }),
        );
      render(undone, places.map(cross));
    }
    slider.max = String(last);
    slider.value = String(version);
    position.textContent = `Step ${number(version)} of ${number(last)}`;
  }
  return { element, slider, show };
}
