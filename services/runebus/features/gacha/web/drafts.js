// The decks that a player has changed and not saved. The browser keeps them, each under its builder's address.

/** @typedef {{card: number, copies: number, choices: Record<string, string>}} Entry */
/** @typedef {{address: string, name: string, cards: Entry[]}} Draft */

import { recall, remember } from "../../helpers.js";

const KEPT = 20;

/** @param {string | undefined} game Undefined for the shop's default game. @param {string} mode @param {string} [deck] */
export const addressOf = (game, mode, deck) => `#/decks/${game ? `of/${game}/` : ""}${mode}${deck ? `/${encodeURIComponent(deck)}` : ""}`;

/** @param {any} entry */
const isEntry = (entry) => Number.isInteger(entry?.card) && Number.isInteger(entry.copies) && entry.copies > 0;

/** @param {any} draft */
const isDraft = (draft) =>
  String(draft?.address).startsWith("#/decks/") && typeof draft.name === "string" && Array.isArray(draft.cards) && draft.cards.every(isEntry);

/** Newest first. @param {string} actor @returns {Draft[]} */
export const draftsOf = (actor) => [recall(`deck-drafts.${actor}`)].flat().filter(isDraft);

/** @param {Draft} draft */
export const gameOf = ({ address }) => address.match(/^#\/decks\/of\/([^/]+)/)?.[1];

/** @param {string} actor @param {string} address @param {Omit<Draft, "address"> | null} draft Null forgets it. */
export function keepDraft(actor, address, draft) {
  const others = draftsOf(actor).filter((each) => each.address !== address);
  remember(`deck-drafts.${actor}`, draft ? [{ address, ...draft }, ...others].slice(0, KEPT) : others);
}
