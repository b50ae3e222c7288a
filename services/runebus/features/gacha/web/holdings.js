// What the shop, the album and the deck builder share: the cards, and the player's live album and wallet.

/** @import * as Wire from "../../wire.js" */
/** @import { App } from "../../helpers.js" */
/** @import { Face, Message } from "./types.js" */
/**
 * @typedef {Omit<Wire.Card, "upgrade"> & Face & {takes?: string | null}} Card `takes` is its kind of upgrade.
 * @typedef {{card: number, copies: number, stars: number, level: number}} Owned
 * @typedef {object} Album
 * @property {Owned[]} cards
 * @property {Record<string, number>} materials
 * @property {Record<string, Wire.DeckEntry[]>} decks
 * @property {Message[]} orders
 * @property {string | null} seed_hash
 * @property {number} nonce
 * @property {boolean} starter_taken
 * @property {number[]} star_costs
 * @property {Record<number, number>} in_decks
 * @typedef {{balance: number, held: number, available: number, claimable: number, loot_left: number}} Wallet
 */

import { follow, h, number, useStylesheet } from "../../helpers.js";
import { emblem, useFacesOf } from "./faces.js";

await useStylesheet(new URL("holdings.css", import.meta.url));

export class Holdings {
  /** @type {Map<number, Card>} */ cards = new Map();
  album = /** @type {Album} */ ({});
  wallet = /** @type {Wallet} */ ({});
  shop = /** @type {Wire.ShopView} */ ({});
  /** The numbers of the game's rules, such as a deck's size. @type {Record<string, number>} */ rules = {};
  /** @type {(events: Message[]) => void} */ onChange = () => {};
  /** @type {Array<() => void>} */ #stops = [];
  #isSending = false;
  app;

  /** @param {App} app */
  constructor(app) {
    this.app = app;
  }

  /** @param {App} app */
  static async open(app) {
    const holdings = new Holdings(app);
    const [cards] = await Promise.all([app.client.get("/v1/cards"), holdings.readShop()]);
    // A game's own faces may show numbers that only its content has.
    const { game } = holdings.shop;
    const content = (await useFacesOf(game, cards)) ? await app.client.get(`/v1/games/${game}/content`) : {};
    holdings.rules = content.rules ?? {};
    for (const card of cards) holdings.cards.set(card.id, { ...content.cards?.[card.id], ...card, takes: card.upgrade, upgrade: 0 });
    holdings.#stops = await Promise.all(/** @type {const} */ (["album", "wallet"]).map((kind) =>
      follow(app, kind, ({ view, events }) => {
        holdings[kind] = view ?? holdings[kind];
        holdings.onChange(events);
      })));
    return holdings;
  }

  close = () => {
    this.onChange = () => {};
    for (const stop of this.#stops) stop();
  };

  async readShop() {
    this.shop = await this.app.client.get("/v1/shop");
  }

  /** @param {number} id @returns {Owned} */
  owned(id) {
    return this.album.cards.find((each) => each.card === id) ?? { card: id, copies: 0, stars: 0, level: 0 };
  }

  /** With its stars and level. An album may own a card that has left the set. @param {number} id @returns {Card} */
  card(id) {
    const { stars, level } = this.owned(id);
    const gone = { id, name: `Card ${id}`, category: "retired", rarity: "common", area: "", text: "", find: false, dupl: true, sell_price: null };
    return { ...(this.cards.get(id) ?? gone), stars, upgrade: level };
  }

  /**
   * Resolves to whether the command was accepted. A second click while one is on its way spends nothing.
   * @param {"album" | "wallet"} kind @param {Message} command @param {(message: string) => void} [onRefusal]
   */
  async send(kind, command, onRefusal = this.app.toast) {
    if (this.#isSending) return false;
    this.#isSending = true;
    const { error } = await this.app.client.send(kind, command).finally(() => (this.#isSending = false));
    if (error) onRefusal(error.message.charAt(0).toUpperCase() + error.message.slice(1));
    return !error;
  }
}

/** @param {number} amount */
export const runes = (amount) => `${number(amount)} runes`;

/** @param {Message} cancelled An `order_cancelled`. */
export const whyCancelled = ({ code }) =>
  `The order was cancelled, and you paid nothing: ${code === "insufficient_runes" ? "you have too few runes" : code}.`;

/** @param {string} title @param {string} line @param {Wallet} wallet */
export function heading(title, line, wallet) {
  return h("header", { class: "hoard-heading" },
    h("div", null, h("h1", null, title), h("p", { class: "muted" }, line)),
    h("a", { class: "purse", href: "#/wallet", dataset: { key: "purse" } }, emblem("seal"), runes(wallet.available)));
}

/** A modal dialog that leaves the page when it closes. @param {HTMLElement} root @param {string} kind @param {string} label */
export function openDialog(root, kind, label) {
  const opener = document.activeElement?.getAttribute("data-key");
  const dialog = h("dialog", { class: kind, "aria-label": label });
  dialog.addEventListener("close", () => {
    dialog.remove();
    // The page may have been drawn again meanwhile, and then the browser has no element to go back to.
    if (opener) /** @type {HTMLElement | null} */ (root.querySelector(`[data-key="${CSS.escape(opener)}"]`))?.focus();
  });
  root.append(dialog);
  dialog.showModal();
  return dialog;
}
