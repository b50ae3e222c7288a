// What the rewards page and a match's result both draw.

/** @import { App } from "../../helpers.js" */
/** @import { Bundle, Quest } from "./types.js" */

import { fillSlot, h, number } from "../../helpers.js";

/** @param {App} app @param {Bundle} bundle */
export function bundleOf(app, bundle) {
  const place = h("div");
  fillSlot("bundle", place, app, { bundle });
  return place;
}

/** @param {App} app @param {Quest} quest */
export function questItem(app, { name, text, goal, progress, earned, reward }) {
  return h("li", { class: earned && "earned" },
    h("div", null, h("strong", null, name), h("small", { class: "muted" }, text), h("progress", { max: goal, value: progress, "aria-label": name })),
    h("div", null, bundleOf(app, reward), h("span", { class: ["badge", earned && "good"] }, earned ? "Earned" : `${number(progress)} / ${number(goal)}`)));
}
