import { lazy } from "../../helpers.js";

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { clans: { label: "Clans", mount: lazy(() => import("./clans.js")) } },
};
