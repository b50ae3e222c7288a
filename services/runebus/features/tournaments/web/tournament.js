// One tournament, live: the player's own part, the bracket or the standings, each round, and its terms.

/** @import * as Wire from "../../wire.js" */

import { button, field, fillSlot, h, panel, render, select, useStylesheet } from "../../helpers.js";
import { boardCard, bracket, standingsTable } from "./boards.js";
import { ownPart } from "./entry.js";
import { followPage, isFirstCall, liveMatch } from "./next-match.js";
import { amountText, bundleText, ordinal, roundName, span, stage, statusBadge, subtitle } from "./words.js";

await useStylesheet(new URL("tournaments.css", import.meta.url));

const PAGE = 32;
const RULES = {
  swiss: "In each round you meet someone on like points whom you haven't met. A bye counts as a win.",
  knockout: "The winner goes on. After a draw you change seats and play again, and after three draws the lot decides.",
  "round-robin": "Everyone meets everyone once.",
};

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const { actor, params: [stream] } = app;
  const { guest } = await app.client.get("/v1/account");
  const query = { offset: 0, round: 0, board_offset: 0 };
  const [head, words, buttons, dialogs] = [h("header"), h("p", { role: "status" }), h("div", { class: "row" }), h("div")];
  const [tree, table, matches, terms] = [0, 1, 2, 3].map(() => h("div", { class: "slot" }));
  const others = h("div", { class: "tournament-column" }, matches, terms);
  /** @type {Map<HTMLElement, string>} */
  const shown = new Map();
  /** @type {{isEntered: boolean, stop: () => void} | undefined} */
  let slot;

  /** Leaves a part alone unless it has changed, so that an open list or a scroll stays.
   * @param {HTMLElement} place @param {import("../../helpers.js").Child} content */
  function update(place, content) {
    const made = h("div", null, content);
    if (shown.get(place) === made.innerHTML) return;
    shown.set(place, made.innerHTML);
    const scrolled = place.querySelector(".tournament-bracket")?.scrollLeft ?? 0;
    render(place, [...made.childNodes]);
    place.querySelector(".tournament-bracket")?.scrollTo(scrolled, 0);
  }

  /** @param {Partial<typeof query>} changes */
  const turn = (changes) => (Object.assign(query, changes), following.refresh());
  /** @param {"offset" | "board_offset"} key @param {number} count */
  const pager = (key, count) =>
    count > PAGE &&
    h("div", { class: "row tournament-pager" },
      h("span", { class: "muted" }, `${query[key] + 1} to ${Math.min(query[key] + PAGE, count)} of ${count}`),
      button(`${key} back`, "Previous", () => turn({ [key]: query[key] - PAGE }), { disabled: query[key] === 0 }),
      button(`${key} on`, "Next", () => turn({ [key]: query[key] + PAGE }), { disabled: query[key] + PAGE >= count }));

  /** @param {Wire.TournamentPage} page */
  function roundPanel(page) {
    const { tournament } = page;
    /** @type {[number, string][]} */
    const rounds = Array.from({ length: tournament.round }, (_, index) => [index + 1, roundName(tournament, index + 1)]);
    // The latest round stays the latest, so that the page moves on with the tournament.
    const onchange = (/** @type {any} */ { target }) => turn({ round: Number(target.value) % tournament.round, board_offset: 0 });
    const own = page.own.boards[page.round - 1];
    const boards = own ? [own, ...page.boards.filter(({ board }) => board !== own.board)] : page.boards;
    return panel("Matches",
      field("Round", select(rounds, page.round, { onchange, dataset: { key: "round" } })),
      h("ol", { class: "tournament-boards" }, boards.map((board) => boardCard(page, board, actor, "round"))),
      pager("board_offset", page.board_count));
  }

  /** @param {Wire.TournamentPage} page */
  function draw(page) {
    const { tournament } = page;
    const match = liveMatch(page);
    if (match && isFirstCall(match)) return app.navigate(`#/match/${match}`);
    const [text, controls] = ownPart(app, page, guest, dialogs);
    const next = tournament.next_edition && h("a", { class: "button", href: `#/tournaments/${tournament.next_edition}` }, "The next one");
    update(head, [
      h("a", { href: "#/tournaments" }, "All tournaments"),
      h("h1", null, h("bdi", null, tournament.name)),
      h("p", { class: "row" }, statusBadge(tournament), `${subtitle(tournament)} · ${stage(tournament)}`),
    ]);
    update(words, text);
    // What a button does depends on the status, which its markup doesn't show.
    update(buttons, h("div", { class: "slot", dataset: { status: tournament.status } }, controls, next));
    update(tree, page.bracket.length > 0 && panel("Bracket", bracket(page, actor)));
    const list = tournament.entrants ? [standingsTable(page, actor), pager("offset", tournament.entrants)] : h("p", { class: "muted" }, "Nobody has entered yet.");
    update(table, panel(tournament.round ? "Standings" : "Entrants", list));
    update(matches, tournament.round > page.bracket.length && roundPanel(page));
    update(terms, panel("How it works", h("ul", { class: "tournament-terms" }, termsOf(page).map((line) => line && h("li", null, line)))));
    const isEntered = page.own.placing !== null && !page.own.placing.left;
    if (slot?.isEntered === isEntered) return;
    slot?.stop();
    slot = { isEntered, stop: fillSlot("tournament", others, app, { stream, isEntered }).stop };
  }

  /** @param {any[]} events */
  function hear(events) {
    for (const { type, player, why } of events) {
      if (player !== actor) continue;
      if (type === "fee_declined") app.toast("You can't afford the entry fee, so you aren't entered.");
      if (why === "not_checked_in") app.toast("You didn't check in, so the tournament starts without you. Any fee is refunded.");
    }
    return true;
  }

  const following = await followPage(app, stream, () => query, draw, hear);
  render(root, h("div", { class: "tournament-column" },
    head,
    h("section", { class: "panel tournament-own", "aria-label": "Your part" }, words, buttons),
    tree,
    h("div", { class: "columns" }, table, others)), dialogs);
  return () => (following.stop(), slot?.stop());
}

/** @param {Wire.TournamentPage} page */
function termsOf({ tournament, called }) {
  const { format, fee, currency, pool, shares, rake, prizes, seats, turn_seconds, bank, rated, every_seconds, min_entrants, round } = tournament;
  const split = shares.length > 1 ? `It is shared ${shares.map((share, place) => `${share}% to ${ordinal(place + 1)}`).join(", ")}` : "The winner takes it";
  return [
    RULES[format],
    seats > 2 && "Bots take the other seats at each table. Whoever of you two does better wins.",
    fee > 0 && `The fees make a pool of ${amountText(pool, currency, called)}. ${split}${rake ? `, after the house has kept ${rake}%` : ""}.`,
    ...prizes.map((prize, place) => bundleText(prize, called) && `${ordinal(place + 1)} prize: ${bundleText(prize, called)}.`),
    (fee > 0 || prizes.length > 0) && "Prizes pass over bots, and anyone who has withdrawn.",
    turn_seconds && `You have ${span(turn_seconds)} for each turn.`,
    bank && `You have ${span(bank.seconds)} for each match${bank.increment_seconds ? `, and gain ${span(bank.increment_seconds)} with each turn` : ""}.`,
    format !== "knockout" && "If you lose two matches in a row on time, you are withdrawn.",
    rated && "Its matches count on the ladder.",
    !round && min_entrants > 2 && `It needs ${min_entrants} entrants to be held.`,
    every_seconds && `It is held every ${span(every_seconds).replace(/^1 /, "")}.`,
  ];
}
