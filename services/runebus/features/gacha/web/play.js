/** @import { Mount } from "../../helpers.js" */

import { GATEWAY, lazy, SITE } from "../../helpers.js";
import { deckField } from "./deck-field.js";

/** The cards' art needs a dark ground. @param {() => Promise<{mount: Mount}>} load @returns {Mount} */
const page = (load) => (root, app) => (root.classList.add("dark-theme"), lazy(load)(root, app));

// What is published says whose cards are sold, and those games may be hidden.
const { is_open: isOpen, games } = SITE.hidesGames ? await (await fetch(`${GATEWAY}v1/collections`)).json() : { is_open: true, games: null };

const ofCards = {
  album: { label: "Album", order: 30, mount: page(() => import("./album.js")) },
  decks: { label: "Decks", order: 40, mount: page(() => import("./decks.js")) },
};

/** @type {import("../../helpers.js").Play} */
const shop = {
  pages: { shop: { label: "Shop", order: 20, mount: page(() => import("./shop.js")) }, ...(games?.length !== 0 && ofCards) },
  slots: { deck: deckField },
};

export default isOpen ? shop : {};
