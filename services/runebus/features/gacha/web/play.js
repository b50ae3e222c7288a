/** @import { Mount } from "../../helpers.js" */

import { GATEWAY, lazy, SITE } from "../../helpers.js";
import { deckField } from "./deck-field.js";

/** The cards' art needs a dark ground. @param {() => Promise<{mount: Mount}>} load @returns {Mount} */
const page = (load) => (root, app) => (root.classList.add("dark-theme"), lazy(load)(root, app));

/** @type {import("../../helpers.js").Play} */
const shop = {
  pages: {
    shop: { label: "Shop", order: 20, mount: page(() => import("./shop.js")) },
    album: { label: "Album", order: 30, mount: page(() => import("./album.js")) },
    decks: { label: "Decks", order: 40, mount: page(() => import("./decks.js")) },
  },
  slots: { deck: deckField },
};

// What is published says whose cards are sold, and that game may be hidden.
const isClosed = SITE.hidesGames && (await fetch(`${GATEWAY}v1/cards`)).status === 404;

export default isClosed ? {} : shop;
