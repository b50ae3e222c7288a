// A panel above the page, for something that waits or wants an answer.

/** @import { Child } from "../../helpers.js" */

import { h, render } from "../../helpers.js";

/** @param {string} label @param {string} headline @param {Child} detail @param {Child} buttons @param {Child} [below] */
export function banner(label, headline, detail, buttons, below) {
  return h(
    "aside",
    { class: "panel ticket", "aria-label": label },
    h("div", { class: "ticket-words" }, h("h2", { "aria-live": "polite" }, headline), h("p", { class: "muted" }, detail)),
    h("div", { class: "row" }, buttons),
    below && h("div", { class: "ticket-below" }, below),
  );
}

/**
 * Gives a function that draws only when `facts` have changed, so that a selection or a tip stays.
 * @param {HTMLElement} root
 */
export function drawingIn(root) {
  let shown = "";
  /** @param {unknown} facts @param {() => Child | Promise<Child>} make */
  return async (facts, make) => {
    const own = JSON.stringify([facts]);
    if (own === shown) return;
    shown = own;
    const children = await make();
    if (own !== shown) return;
    const wasEmpty = !root.firstChild;
    render(root, children);
    if (wasEmpty) root.firstElementChild?.scrollIntoView({ block: "nearest" });
  };
}

/** "Ann, Bob and Cat". @param {string[]} names */
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
