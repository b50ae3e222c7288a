// The cards as other pages draw them.

export { RARITIES, cardArt, emblem } from "./art.js";
export { cardBack, cardFace, cardLabel, cardText, kindName, pips } from "./card.js";
