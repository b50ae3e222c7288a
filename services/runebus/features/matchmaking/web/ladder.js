// A game's leaderboard and arenas, with the player's own standing and achievements.

/** @import * as Wire from "../../wire.js" */

import { explain, fillSlot, h, hasSlot, hostedGames, number, panel, rankingPager, rankingTable, render, s, titleOf, useStylesheet } from "../../helpers.js";
import { ladderRules } from "./ladder-rules.js";
import { profileOf } from "./profile.js";
import { askForMatch } from "./ways.js";

await useStylesheet(new URL("ladder.css", import.meta.url));

const PAGE = 20;
const TROPHY = "M7 3h10v6a5 5 0 0 1-10 0zM7 5H3c0 4 2 6 4 6m10-6h4c0 4-2 6-4 6m-5 3v4m-4 3h8l-1-3H9z";
const LOCK = "M6 11h12v9H6zm3 0V8a3 3 0 0 1 6 0v3m-3 4v2";

/** @type {Record<string, string>} */
const MEANINGS = {
  Rank: "Your place by trophies. You get one with your first ladder match, and again in each season.",
  Trophies: "Ladder wins give them, and losses take them.",
};

const isResult = (/** @type {{type: string}} */ { type }) => type.startsWith("result_");

const icon = (/** @type {string} */ d) =>
  s("svg", { class: "ladder-icon", viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d }));

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const { client, actor, params } = app;
  const profile = await profileOf(app);
  const games = await hostedGames(client);
  const game = params[0] ?? (games.find(({ stakes }) => stakes) ?? games[0]).name;
  const [board, own, path, dialogs] = [h("div"), h("div"), h("div"), h("div")];
  let shownFrom = 0;

  /** @param {number} offset */
  async function turnTo(offset) {
    /** @type {Wire.Standings} */
    const page = await client.get(`/v1/leaderboards/${encodeURIComponent(game)}`, { offset, limit: PAGE });
    shownFrom = offset;
    render(board, table(page, actor), rankingPager(offset, PAGE, page.leaderboard.players, turnTo));
    const held = profile.view.standings[game];
    render(own, standing(held, page.leaderboard));
    render(path, road(page.arenas, held?.trophies ?? 0));
    return page;
  }

  const [{ arenas }, rules] = await Promise.all([turnTo(0), ladderRules(app, game)]);
  const facts = games.find(({ name }) => name === game);
  const join = facts && h("button", { class: "button primary", onclick: () => askForMatch(dialogs, app, facts, "ladder") }, "Play a ladder match");
  const achievements = h("ul", { class: "deeds" });
  const drawAchievements = () =>
    render(achievements, profile.view.achievements.filter((each) => [null, game].includes(each.game)).map((each) => achievementItem(app, each)));
  const tabs = games.map(({ name }) =>
    h("a", { class: "button", href: `#/ladder/${name}`, "aria-current": name === game && "page" }, titleOf(name)),
  );
  const [moreTabs, boards] = [h("div", { class: "slot" }), h("div", { class: "slot" })];
  /** @param {() => void} listener */
  const onResult = (listener) => profile.listen((events) => void (events.some(isResult) && listener()));
  const slots = [fillSlot("ladderTabs", moreTabs, app, { game }), fillSlot("ladderBoard", boards, app, { game, onResult })];
  await Promise.all(slots.map(({ drawn }) => drawn));
  render(
    root,
    h(
      "header",
      { class: "ladder-head" },
      h("h1", null, "The ladder"),
      h("nav", { class: "row", "aria-label": "Games" }, tabs, moreTabs),
    ),
    own,
    h(
      "div",
      { class: "columns" },
      panel("How this ladder works", rules.node, rules.obstacle, join),
      hasSlot("ladderBoard") ? boards : panel("Leaderboard", board),
      arenas.length > 0 && panel("Arenas", path),
      panel("Achievements", achievements),
    ),
    dialogs,
  );
  drawAchievements();
  let seasonEnds = profile.view.changes_at;
  const stop = profile.listen((events) => {
    drawAchievements();
    if (seasonEnds !== (seasonEnds = profile.view.changes_at) || events.some(isResult)) turnTo(shownFrom), rules.refresh();
  });
  return () => (stop(), slots.forEach((slot) => slot.stop()));
}

/** @param {Wire.StandingView | undefined} own @param {Wire.Leaderboard} leaderboard */
function standing(own, { own: placing, players }) {
  const figures = {
    Rank: placing ? `${number(placing.rank)} of ${number(players)}` : "Unranked",
    Trophies: number(own?.trophies ?? 0),
    Wins: number(own?.ladder?.wins ?? 0),
    Losses: number(own?.ladder?.losses ?? 0),
    Draws: number(own?.ladder?.draws ?? 0),
  };
  const items = Object.entries(figures).map(([name, value]) =>
    explain(h("div", null, h("dt", null, name), h("dd", null, value)), MEANINGS[name] ?? "Only this game's ladder matches count here."),
  );
  return h(
    "section",
    { class: "panel ladder-standing", "aria-label": "Your standing" },
    icon(TROPHY),
    h("dl", null, items),
  );
}

/** @param {Wire.Standings} standings @param {string} actor */
function table({ leaderboard: { placings }, names }, actor) {
  if (!placings.length) return h("p", { class: "muted" }, "Nobody has a place yet. Play a ladder match to be the first.");
  return rankingTable(placings.map(({ rank, player, trophies }) => ({ rank, player, score: trophies })), names, actor, "Trophies");
}

/** @param {Wire.Arena[]} arenas @param {number} trophies */
function road(arenas, trophies) {
  const here = arenas.findLast((arena) => arena.trophies <= trophies);
  const stops = arenas.map((arena) =>
    h(
      "li",
      { class: arena.trophies <= trophies && "reached" },
      h("strong", null, arena.name, " ", arena === here && h("span", { class: "badge gold" }, "You are here")),
      h("small", { class: "muted" }, `${number(arena.trophies)} trophies`, arena.checkpoint && " · checkpoint"),
    ),
  );
  return [
    h("ol", { class: "arenas" }, stops),
    h("small", { class: "muted" }, "You never fall below a checkpoint that you have reached."),
  ];
}

/** @param {import("../../helpers.js").App} app @param {Wire.AchievementView} achievement */
function achievementItem(app, { name, text, goal, progress, match, reward }) {
  const pays = h("div");
  if (!match) fillSlot("reward", pays, app, { bundle: reward });
  return h(
    "li",
    { class: match && "earned" },
    icon(match ? TROPHY : LOCK),
    h(
      "div",
      null,
      h("strong", null, name),
      h("small", { class: "muted" }, text),
      pays,
      !match && h("progress", { max: goal, value: progress, "aria-label": name }),
    ),
    match
      ? h("a", { class: "badge gold", href: `#/match/${match}`, dataset: { key: name } }, "Earned")
      : h("span", { class: "badge" }, `${progress} / ${goal}`),
  );
}
