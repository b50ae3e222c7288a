import { lazy, useStylesheet } from "../../helpers.js";
import { showLink } from "./link.js";

await useStylesheet(new URL("rewards.css", import.meta.url));

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { rewards: { mount: lazy(() => import("./rewards.js")) } },
  slots: {
    header: showLink,
    result: async (root, app, end) => (await import("./result.js")).showQuests(root, app, end),
  },
};
