import { lazy } from "../../helpers.js";

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { wallet: { label: "Wallet", order: 50, mount: lazy(() => import("./wallet.js")) } },
};
