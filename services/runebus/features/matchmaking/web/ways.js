// The four ways to ask for a match, each as a dialog.

/** @import { Child } from "../../helpers.js" */

import { check, checkbox, field, h, openDialog, render, select, titleOf, words } from "../../helpers.js";
import { deckChoice } from "./deck.js";
import { profileOf } from "./profile.js";
import { setupFields } from "./setup.js";
import { timeFields } from "./time-control.js";
import { teamChoices } from "./teams.js";

const WAYS = {
  casual: { label: "Casual match", action: "Find a match" },
  ladder: { label: "Ladder match", action: "Join the ladder queue" },
  invite: { label: "Invite a friend", action: "Create the link" },
  bot: { label: "Custom game", action: "Start" },
};
const MAX_SEATS = 16;

/** @param {HTMLElement} root @param {import("../../helpers.js").App} app @param {import("../../wire.js").GameFacts} game */
export async function offerWays(root, app, game) {
  if (Math.max(game.min_seats, 2) > Math.min(game.max_seats, MAX_SEATS)) {
    return render(root, h("p", null, `The lobby seats 2 to ${MAX_SEATS} players, and this game has no such table.`));
  }
  const profile = await profileOf(app);
  const ways = /** @type {(keyof typeof WAYS)[]} */ (Object.keys(WAYS)).map((way) =>
    h("button", { class: "button", onclick: () => askForMatch(root, app, game, way) }, WAYS[way].label),
  );
  /** @param {MouseEvent} click The second of a double click would start a second match. */
  const onclick = (click) => click.detail < 2 && profile.ask({ type: "play_bot", game: game.name });
  render(root, h("div", { class: "ways" }, h("button", { class: "button primary", onclick }, "Play against a bot"), ways));
}

/** The request that joins a party's search. @param {import("./profile.js").Terms} terms */
export const requestFor = ({ game, mode, seats }) => ({ type: "join_queue", game, mode, seats, party: true });

/**
 * @param {HTMLElement} root @param {import("../../helpers.js").App} app
 * @param {import("../../wire.js").GameFacts} game @param {keyof typeof WAYS} way
 * @param {import("./profile.js").Terms} [chosen] The terms, if the party's leader has chosen them.
 */
export async function askForMatch(root, app, game, way, chosen) {
  const { client } = app;
  const profile = await profileOf(app);
  /** @type {Child[]} */
  const fields = [];
  /** Each gives its part of the command. @type {(() => object)[]} */
  const readers = [];
  /** @param {Child} node @param {() => object} read */
  const add = (node, read) => (fields.push(node), readers.push(read));
  const numberIn = (/** @type {HTMLInputElement} */ input) => (input.value ? input.valueAsNumber : undefined);

  const fewest = Math.max(game.min_seats, 2);
  const counts = Array.from({ length: Math.min(game.max_seats, MAX_SEATS) - fewest + 1 }, (_, i) => fewest + i);
  const seats = select(counts.map((count) => [count, String(count)]));
  add(counts.length > 1 && !chosen && field("Players", seats), () => ({ game: game.name, seats: Number(seats.value) }));
  const { party } = profile;
  const isQueue = way === "casual" || way === "ladder";
  if (isQueue && !chosen && party?.leader === app.actor && party.members.length > 1 && counts.some((count) => game.teams?.[count])) {
    const together = checkbox(true);
    const fits = (/** @type {number} */ count) =>
      game.teams?.[count]?.some((team, _, teams) => teams.filter((each) => each === team).length >= party.members.length);
    seats.value = String(counts.find(fits) ?? fewest);
    add(check("With your party", together), () => ({ party: together.checked }));
  }
  if (game.decks) {
    const deck = await deckChoice(app, way === "ladder");
    add(deck.node, () => ({ deck: deck.read() }));
  }

  if (way === "casual") {
    const bots = checkbox(true);
    add(check("Let bots fill in if nobody comes", bots), () => ({ type: "join_queue", bots: bots.checked }));
  } else if (way === "ladder") {
    const note = "A win earns trophies, and a loss costs some. You meet players of like skill.";
    add(h("p", { class: "muted" }, note), () => ({ type: "join_queue", mode: way }));
    const wait = profile.ladderWait();
    if (wait) fields.unshift(h("p", { role: "status" }, wait));
    if (game.stakes) {
      const { view } = await client.get("/v1/streams/wallet");
      const [bid, most] = ["The minimum", "Your bid"].map((placeholder) =>
        h("input", { type: "number", min: 1, placeholder }),
      );
      const signUp = h(
        "p",
        null,
        "Playing for runes needs a name. ",
        h("a", { href: "#/account" }, "Create an account"),
        ".",
      );
      add(field(`Bid, of your ${view.available.toLocaleString("en")} runes`, bid), () => ({ bid: numberIn(bid) }));
      add(field("The most you will stake", most), () => ({ max_stake: numberIn(most) }));
      const limit = profile.view.stake_limit?.toLocaleString("en");
      if (limit) fields.push(h("p", { class: "muted" }, `As a newcomer, you stake at most ${limit} runes in a match.`));
      if (client.login?.account.guest) fields.unshift(signUp);
    }
  } else {
    if (way === "bot") {
      const bot = select(game.bots.map((name) => [name, `${words(name)} bot`]));
      add(field("Opponent", bot), () => ({ type: "play_bot", bot: bot.value }));
    } else {
      const time = timeFields();
      const bots = h("input", { type: "number", min: 0, max: fewest + counts.length - 3, value: 0 });
      const undo = checkbox(true);
      add(time.nodes, () => ({ type: "invite", ...time.read() }));
      add(game.max_seats > 2 && field("Seats for bots", bots), () => ({
        bots: Array(numberIn(bots) ?? 0).fill(game.bots[0]),
      }));
      const sides = h("div", { class: "slot" });
      function drawTeams() {
        const teams = game.teams?.[seats.value];
        render(sides, teams && field("Your team", select(teamChoices(teams))));
      }
      seats.addEventListener("change", drawTeams);
      drawTeams();
      add(sides, () => ({ team: game.teams?.[seats.value] && Number(sides.querySelector("select")?.value) }));
      add(game.undo && check("Allow undo", undo), () => ({ undo: undo.checked }));
    }
    const setup = setupFields(game.setup, await client.get(`/v1/games/${game.name}/content`), seats);
    add(setup.nodes, () => ({ setup: setup.read() }));
  }

  const submit = async () => profile.ask(Object.assign({}, ...readers.map((read) => read()), chosen && requestFor(chosen)));
  if (!root.isConnected || document.querySelector("dialog")) return;
  openDialog(root, `${WAYS[way].label}: ${titleOf(game.name)}`, chosen ? "Ready" : WAYS[way].action, submit, fields);
}
