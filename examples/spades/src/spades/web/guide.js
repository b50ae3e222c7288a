// A newcomer's first match: one short hand.

/** @import { Update } from "../../wire.js" */

/** @param {string} type @returns {(update: Update) => boolean} */
const offers = (type) => (update) => !!update.moves?.some((move) => move.type === type);

export default {
  setup: { hands: 1, cards: 5 },
  steps: [
    { text: "This is one short hand. Your partner sits opposite you, and you score together.", at: ".spades-player.spades-north p" },
    { text: "Bid the tricks that you expect to take: about one for each ace and high spade.", at: ".spades-bids", when: offers("bid"), until: "bid" },
    { text: "Play a raised card. You must follow suit if you can, and a dark card says why it can't be played.", at: ".spades-hand", when: offers("play_card"), until: "play_card" },
    { text: "The highest spade takes the trick, or else the highest card of the suit that was led.", at: ".spades-trick" },
  ],
};
