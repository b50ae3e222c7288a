import { lazy } from "../../helpers.js";

/** @type {import("../../console-helpers.js").Console} */
export default {
  pages: { tournaments: { label: "Tournaments", order: 17, mount: lazy(() => import("./console-page.js")) } },
};
