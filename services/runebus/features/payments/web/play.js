import { lazy } from "../../helpers.js";

/** @type {import("../../helpers.js").Play} */
export default { slots: { offers: lazy(() => import("./own-payments.js")) } };
