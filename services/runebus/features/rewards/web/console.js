import { lazy } from "../../helpers.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  pages: { gifts: { label: "Gifts", order: 18, mount: lazy(() => import("./gifts.js")) } },
};
