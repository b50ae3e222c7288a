// One board, a ladder's too: its season or period with what that pays, and its ranks.

/** @import { App } from "../../helpers.js" */
/** @import * as Wire from "../../wire.js" */

import { field, fillSlot, h, number, panel, rankingPager, rankingTable, refreshAt, refusalText, render, select, useStylesheet } from "../../helpers.js";
import { ranksText, resetText, scoringText, timesText, titleOfPeriod } from "./words.js";

await useStylesheet(new URL("boards.css", import.meta.url));

const PAGE = 20;
// Others' scores come with no message, and the player's own a moment after their result.
const REFRESH_MS = 15_000;
const AFTER_RESULT_MS = 1_500;
const SHOWS = { top: "Top", around: "Around me", friends: "My friends" };

/**
 * @param {HTMLElement} root @param {App} app @param {string} id
 * @param {(listener: () => void) => () => void} [onResult] Tells of the player's own results.
 */
export async function showBoard(root, app, id, onResult) {
  const { client } = app;
  const [about, choices, ranks] = [h("div", { class: "slot" }), h("div", { class: "row board-choices" }), h("div")];
  /** @type {{show: string, offset: number, period?: number}} */
  let wanted = { show: "top", offset: 0 };
  let [asked, aboutKey, choicesKey, stopWaiting] = [0, "", "", () => {}];

  /** @param {number} at */
  function refreshBy(at) {
    stopWaiting();
    stopWaiting = refreshAt(client, at, load);
  }

  /** @param {Partial<typeof wanted>} change */
  function choose(change) {
    wanted = { ...wanted, offset: 0, ...change };
    return load().catch((error) => app.toast(refusalText(error)));
  }

  async function load() {
    const turn = ++asked;
    const { period, ...query } = wanted;
    /** @type {Wire.NamedBoardPage} */
    const found = await client.get(`/v1/boards/${encodeURIComponent(id)}`, { ...query, ...(period !== undefined && { period }), limit: PAGE });
    if (turn !== asked) return;
    draw(found);
    refreshBy(Math.min(found.page.board.changes_at ?? Infinity, client.now() + REFRESH_MS));
  }

  /** What hasn't changed is left alone, so that a refresh closes no open menu. @param {Wire.NamedBoardPage} found */
  function draw(found) {
    const { board, period, periods, players, offset } = found.page;
    if (aboutKey !== (aboutKey = JSON.stringify([board, period]))) render(about, periodPanel(app, found.page));
    if (choicesKey !== (choicesKey = JSON.stringify([periods, period, wanted.show]))) render(choices, controls(found, wanted.show, choose));
    render(ranks, places(found, app.actor, wanted.show),
      wanted.show !== "friends" && rankingPager(offset, PAGE, players, (to) => choose({ show: "top", offset: to })));
  }

  await load();
  render(root, about, panel("Leaderboard", choices, ranks));
  const stopListening = onResult?.(() => refreshBy(client.now() + AFTER_RESULT_MS));
  return () => (asked++, stopWaiting(), stopListening?.());
}

/** @param {App} app @param {Wire.BoardPage} page */
function periodPanel(app, { board, period }) {
  if (!period) {
    const first = `The first ${board.ladder ? "season" : "period"}`;
    return board.changes_at && panel(first, h("p", null, timesText({ starts: board.changes_at, ends: null, final: false }, app.client.now())));
  }
  const rewards = period.rewards.map(({ top, reward }, place) => {
    const bundle = h("td");
    fillSlot("bundle", bundle, app, { bundle: reward });
    return h("tr", null, h("th", { scope: "row" }, ranksText((period.rewards[place - 1]?.top ?? 0) + 1, top)), bundle);
  });
  const isPresent = period.starts === board.present?.starts && !period.final;
  return panel(titleOfPeriod(board, period),
    h("p", null, timesText(period, app.client.now())),
    h("p", { class: "muted" }, board.ladder ? isPresent && period.ends && resetText(board.reset) : scoringText(board)),
    rewards.length > 0 && [
      h("table", { class: "table board-rewards" }, h("caption", null, period.final ? "What it paid" : "What it pays"), h("tbody", null, rewards)),
      h("small", { class: "muted" }, "Players with equal scores share a rank, and each gets its whole reward.", !period.final && " Rewards arrive by themselves."),
    ]);
}

/** @param {Wire.NamedBoardPage} found @param {string} show @param {(change: object) => unknown} choose */
function controls({ page: { board, period, periods }, has_friends }, show, choose) {
  const buttons = Object.entries(SHOWS).filter(([name]) => name !== "friends" || has_friends).map(([name, label]) =>
    h("button", { type: "button", class: "button", "aria-pressed": String(name === show), dataset: { key: name }, onclick: () => choose({ show: name }) }, label));
  const present = board.present?.starts;
  /** @type {[string | number, string][]} */
  const options = periods.map((each) => [each.starts === present ? "" : each.starts, titleOfPeriod(board, each)]);
  if (board.ladder && !board.present) options.unshift(["", "At present"]);
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => choose({ period: target.value ? Number(target.value) : undefined });
  const chosen = !period || period.starts === present ? "" : period.starts;
  return [
    h("div", { class: "row", role: "group", "aria-label": "Whom to show" }, buttons),
    options.length > 1 && field(board.ladder ? "Season" : "Period", select(options, chosen, { onchange, dataset: { key: "period" } })),
  ];
}

/** @param {Wire.NamedBoardPage} found @param {string} actor @param {string} show */
function places({ page: { board, period, players, places, own }, names }, actor, show) {
  const isOpen = period ? period.starts === board.present?.starts && !period.final : board.ladder;
  const how = board.ladder && isOpen ? " Play a ladder match to get one." : "";
  if (!players) return h("p", { class: "muted" }, isOpen ? `Nobody has a place yet.${how}` : "Nobody has a place here.");
  const mine = own ? `You ${isOpen ? "are" : "were"} ranked ${number(own.rank)} of ${number(players)}.` : `You have no place here.${how}`;
  const isAlone = show === "friends" && places.every(({ player }) => player === actor);
  return [
    h("p", { class: "muted" }, mine, isAlone && " None of your friends has a place."),
    places.length > 0 && rankingTable(places, names, actor, board.ladder ? "Trophies" : "Score"),
  ];
}
