// What the shop, the album and the deck builder share: one game's cards, and the player's live album and wallet.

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
 * @property {Record<string, number>} packs
 * @typedef {{balance: number, held: number, available: number, claimable: number, loot_left: number, currencies: Record<string, {available: number}>}} Wallet
 */

import { askFirst, follow, refreshAt, refusalText, useStylesheet, words } from "../../helpers.js";
import { percent } from "./controls.js";
import { RARITIES, useFacesOf } from "./faces.js";
import { addressFor, chosenGame } from "./games.js";

await useStylesheet(new URL("holdings.css", import.meta.url));

// After these, the shop has other odds, pity or faces for the player.
const CHANGE_THE_SHOP = ["pull_delivered", "card_starred", "card_upgraded", "cards_granted", "cards_revoked", "cards_sold", "packs_granted", "packs_revoked"];
// These are about one game's cards.
const TAKE_A_GAME = ["take_starter_pack", "sell_cards", "star_up", "upgrade_card", "save_deck", "delete_deck"];
const NOTHING_COLLECTED = { cards: [], decks: {}, starter_taken: false, in_decks: {} };

export class Holdings {
  /** @type {Map<number, Card>} */ cards = new Map();
  album = /** @type {Album} */ ({});
  wallet = /** @type {Wallet} */ ({});
  shop = /** @type {Wire.ShopView} */ ({});
  /** The numbers of the game's rules, such as a deck's size. @type {Record<string, number>} */ rules = {};
  /** @type {(events: Message[]) => void} */ onChange = () => {};
  /** @type {Array<() => void>} */ #stops = [];
  /** @type {Set<string>} */ #underWay = new Set();
  #stopWaiting = () => {};
  #isClosed = false;
  #shopReads = 0;
  #game;
  app;
  /** The parts of the page's address, less those that name the game. */ params;

  /** @param {App} app @param {{game?: string, params: string[]}} chosen */
  constructor(app, { game, params }) {
    this.app = app;
    this.#game = game;
    this.params = params;
  }

  /** @param {App} app */
  static async open(app) {
    const holdings = new Holdings(app, await chosenGame(app));
    const [cards] = await Promise.all([app.client.get("/v1/cards", { game: holdings.#game }), holdings.readShop()]);
    // A game's own faces may show numbers that only its content has.
    const { game } = holdings.shop;
    const content = (await useFacesOf(game, cards)) ? await app.client.get(`/v1/games/${game}/content`) : {};
    holdings.rules = content.rules ?? {};
    for (const card of cards) holdings.cards.set(card.id, { ...content.cards?.[card.id], ...card, takes: card.upgrade, upgrade: 0 });
    holdings.#stops = await Promise.all(/** @type {const} */ (["album", "wallet"]).map((kind) =>
      follow(app, kind, ({ view, events }) => {
        const other = kind === "album" && holdings.otherGame;
        if (view) holdings[kind] = other ? { ...view, ...(view.other_games[other] ?? NOTHING_COLLECTED) } : view;
        holdings.onChange(events);
        if (events.some(({ type }) => CHANGE_THE_SHOP.includes(type))) holdings.readShop();
      })));
    return holdings;
  }

  /** The game as commands and events name it, which is not at all if it is the shop's default one. */
  get otherGame() {
    return this.shop.game && this.shop.game !== this.shop.default_game ? this.shop.game : undefined;
  }

  /** The address of one of the shop's pages, for this game. @param {string} page */
  address(page) {
    return this.shop.game && this.shop.games.length > 1 ? addressFor(page, this.shop.game) : `#/${page}`;
  }

  /** @param {string} currency */
  available(currency) {
    return (currency === "runes" ? this.wallet : this.wallet.currencies[currency])?.available ?? 0;
  }

  /** @param {Message} command */
  #forGame(command) {
    return TAKE_A_GAME.includes(command.type) ? { ...command, game: this.otherGame } : command;
  }

  close = () => {
    this.onChange = () => {};
    this.#isClosed = true;
    for (const stop of [...this.#stops, this.#stopWaiting]) stop();
  };

  async readShop() {
    const read = ++this.#shopReads, shop = await this.app.client.get("/v1/shop", { game: this.#game });
    if (read !== this.#shopReads || this.#isClosed) return;
    this.shop = shop;
    this.#stopWaiting();
    this.#stopWaiting = refreshAt(this.app.client, shop.changes_at, () => this.readShop());
    this.onChange([]);
  }

  /** @param {number} id @returns {Owned} */
  owned(id) {
    return this.album.cards.find((each) => each.card === id) ?? { card: id, copies: 0, stars: 0, level: 0 };
  }

  /** As a match deals it, with its stars and level. An album may own a card that has left the set. @param {number} id @returns {Card} */
  card(id) {
    const { stars, level } = this.owned(id);
    const gone = { id, name: `Card ${id}`, category: "retired", rarity: "common", area: "", text: "", find: false, dupl: true, sell_price: null };
    return { ...(this.cards.get(id) ?? gone), ...this.shop.faces[id], stars, upgrade: level };
  }

  /** The cards that the player has or could get. */
  collectable() {
    return [...new Set([...this.shop.obtainable, ...this.album.cards.filter((each) => each.copies).map((each) => each.card)])];
  }

  /** @param {string} rarity */
  aboutRarity(rarity) {
    const standard = this.shop.banners.find(({ game }) => game === this.shop.game), tier = standard?.tiers.find(({ name }) => name === rarity.toLowerCase());
    const share = standard && tier ? ` ${percent(tier.long_run_rate)} of the cards in ${standard.name} are ${rarity}.` : "";
    return `${words(rarity)}: rarity ${RARITIES.indexOf(rarity) + 1} of ${RARITIES.length}, with a pip for each step.${share}`;
  }

  /** What each would do, if it were sent. @param {Message[]} commands @returns {Promise<Wire.Quote[]>} */
  quotes(...commands) {
    return this.app.client.request("POST", "/v1/shop/quotes", { commands: commands.map((command) => this.#forGame(command)) });
  }

  /** A tip that says why the command would be refused, or else `text`. @param {Message} command @param {string} text */
  tipFor(command, text) {
    return () => this.quotes(command).then(([{ refusal }]) => (refusal ? refusalText(refusal) : text), () => text);
  }

  /**
   * Send a command that costs runes or cards, once the player has answered any question that the server has.
   * @param {Message} command @param {(message: string) => void} [onRefusal]
   */
  spend(command, onRefusal = this.app.toast) {
    return this.#once(command, onRefusal, async () => {
      const [{ refusal, confirmation: asked }] = await this.quotes(command);
      if (refusal) throw refusal;
      if (this.#isClosed || (asked && !(await askFirst(asked.question, asked.detail, asked.action)))) return null;
      return this.app.client.send("album", asked?.command ?? this.#forGame(command));
    });
  }

  /** @param {"album" | "wallet"} kind @param {Message} command @param {(message: string) => void} [onRefusal] */
  send(kind, command, onRefusal = this.app.toast) {
    return this.#once(command, onRefusal, () => this.app.client.send(kind, this.#forGame(command)));
  }

  /**
   * Resolves to whether the command was accepted. Asking again while it is on its way does nothing.
   * @param {Message} command @param {(message: string) => void} onRefusal @param {() => Promise<Wire.Outcome | null>} send
   */
  async #once(command, onRefusal, send) {
    const key = JSON.stringify(command);
    if (this.#underWay.has(key)) return false;
    this.#underWay.add(key);
    const outcome = await send().catch((error) => ({ error }));
    this.#underWay.delete(key);
    if (outcome?.error) onRefusal(refusalText(outcome.error));
    return outcome !== null && !outcome.error;
  }
}
