import { h, lazy, render } from "../../helpers.js";
import { earnedPanel } from "./earned.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  pages: { gifts: { under: "log", mount: lazy(() => import("./gifts.js")) } },
  slots: {
    stats: (root, _, stats) => render(root, earnedPanel(stats.rewards)),
    actions: (root, _, /** @type {string[]} */ allowed) =>
      render(root, allowed.includes("gift") && h("p", null, h("a", { class: "button", href: "#/gifts" }, "Give a gift to everyone"))),
  },
};
