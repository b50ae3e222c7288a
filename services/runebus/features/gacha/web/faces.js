// How cards look. A game draws them in its cards.js, which `useFacesOf` must load before any of these is used.

/** @import { Face, Faces } from "./types.js" */

import { folderOf, gamesWith } from "../../helpers.js";

/** @type {Faces["RARITIES"]} */ export let RARITIES;
/** @type {Faces["cardArt"]} */ export let cardArt;
/** @type {Faces["cardBack"]} */ export let cardBack;
/** @type {Faces["cardFace"]} */ export let cardFace;
/** @type {Faces["cardLabel"]} */ export let cardLabel;
/** @type {Faces["cardText"]} */ export let cardText;
/** @type {Faces["emblem"]} */ export let emblem;
/** @type {Faces["kindName"]} */ export let kindName;
/** @type {Faces["pips"]} */ export let pips;

/**
 * A game that draws no cards borrows another's faces, or has plain ones. Resolves to whether they are its own.
 * @param {string | null} game @param {Face[]} cards
 */
export async function useFacesOf(game, cards) {
  const drawing = gamesWith("cards.js");
  const chosen = game && drawing.includes(game) ? game : drawing[0];
  const faces = chosen ? await import(`${folderOf(chosen)}cards.js`) : (await import("./plain-faces.js")).plainFaces(cards);
  ({ RARITIES, cardArt, cardBack, cardFace, cardLabel, cardText, emblem, kindName, pips } = faces);
  return chosen === game;
}
