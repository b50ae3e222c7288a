import { lazy } from "../../helpers.js";
import { deckField } from "./deck-field.js";

/** @type {import("../../helpers.js").Play} */
export default {
  pages: {
    shop: { label: "Shop", order: 20, mount: lazy(() => import("./shop.js")) },
    album: { label: "Album", order: 30, mount: lazy(() => import("./album.js")) },
    decks: { label: "Decks", order: 40, mount: lazy(() => import("./decks.js")) },
  },
  slots: { deck: deckField },
};
