import { fillSlot, lazy, useStylesheet } from "../../helpers.js";
import { showLink } from "./link.js";

await useStylesheet(new URL("rewards.css", import.meta.url));

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { rewards: { mount: lazy(() => import("./rewards.js")) } },
  slots: {
    header: showLink,
    // Where another service tells what something pays, which it does only while this one runs.
    reward: (root, app, { bundle }) => (Object.keys(bundle).length ? fillSlot("bundle", root, app, { bundle }).stop : undefined),
    result: async (root, app, end) => (await import("./result.js")).showQuests(root, app, end),
  },
};
