// The card table. The match page draws the seats, the clock, the emotes, the narration and the result around it.

/** @import { Update } from "../../wire.js" */
/** @import { Table } from "../../helpers.js" */
/** @import { View, Viewer } from "./types.js" */

import { h, pause, render, useStylesheet } from "../../helpers.js";
import { players, trick } from "./felt.js";
import { bids, hand, moveFocus } from "./hand.js";
import { scoreboard, sheet } from "./scores.js";

await Promise.all(["table.css", "cards.css"].map((name) => useStylesheet(new URL(name, import.meta.url))));

// Bots answer at once, so the table waits long enough for a person to follow.
const CARD_MS = 300;
const TRICK_MS = 800;

/** @param {HTMLElement} root @param {Table} table */
export function mount(root, table) {
  const score = h("div", { class: "spades-scoreboard" });
  const seats = h("div", { class: "spades-seats" });
  const prompt = h("p", { class: "spades-prompt", role: "status" });
  const controls = h("div", { class: "spades-controls" });
  controls.addEventListener("keydown", (event) => moveFocus(controls, event));
  const felt = h("div", { class: "spades-felt" }, score, seats, prompt, controls);
  const history = h("div", { class: "spades-sheet" });
  render(root, h("div", { class: "spades" }, felt, history));
  /** @type {Update | undefined} */
  let shown;

  /** @param {Update} update @param {string} [fresh] The card that has just been played. */
  function draw(update, fresh) {
    const viewer = { own: update.match?.seat ?? null, nameOfSeat: table.nameOfSeat, brought: update.match?.brought ?? [] };
    const view = /** @type {View} */ (update.view);
    const moves = table.readOnly ? [] : (update.moves ?? []);
    render(score, scoreboard(view, viewer, table.content.scoring));
    render(seats, players(view, viewer, update.waiting ?? []), trick(view, viewer, fresh));
    render(controls, bids(moves, table), viewer.own !== null && hand(view.hands[viewer.own], moves, table));
    render(history, sheet(view, viewer));
    const text = promptFor(view, viewer, update.waiting?.[0], moves.length > 0);
    if (prompt.textContent !== text) prompt.textContent = text;
  }

  return {
    /** @param {Update} update */
    async show(update) {
      const before = shown;
      shown = update;
      // A page may open in mid-match, and a replay may go back. Neither is animated.
      const events = before && before.version < update.version ? update.events : [];
      const news = Object.fromEntries(events.map((event) => [event.type, event]));
      if (news.hand_dealt && news.trick_won && before?.view.hands.flat().length === 1) {
        // The new deal has cleared the table, so the last trick is shown from its event.
        const last = { tricks: [...before.view.tricks, news.trick_won.trick], trick: [], hands: [[], [], [], []] };
        draw({ ...before, view: { ...before.view, ...last }, moves: [], waiting: [] }, news.card_played.card);
        await pause(2 * TRICK_MS);
        return draw(update);
      }
      draw(update, news.card_played?.card);
      if (news.card_played) await pause(news.trick_won ? TRICK_MS : CARD_MS);
    },
    destroy: () => render(root),
  };
}

/** @param {View} view @param {Viewer} viewer @param {number | undefined} toMove @param {boolean} mayAct */
function promptFor(view, { own, nameOfSeat }, toMove, mayAct) {
  if (toMove === undefined) return "";
  const isBidding = view.bids.includes(null);
  if (toMove !== own || !mayAct) return `${nameOfSeat(toMove)} is ${isBidding ? "bidding" : "to play"}.`;
  if (isBidding) return "How many tricks will you take?";
  return view.trick.length ? "Your turn. Follow suit if you can." : "Your lead.";
}
