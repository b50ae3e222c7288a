import { lazy } from "../../helpers.js";

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { items: { label: "Items", order: 45, mount: lazy(() => import("./page.js")) } },
  slots: { bundle: lazy(() => import("./bundle.js")), shop: lazy(() => import("./offers.js")) },
};
