// The ways to ask for a match: two that start at once, and four dialogs.

/** @import { Child } from "../../helpers.js" */

import { botName, check, checkbox, explain, field, firstMatch, h, isNewTo, number, openDialog, render, select, titleOf } from "../../helpers.js";
import { deckChoice } from "./deck.js";
import { ladderRules } from "./ladder-rules.js";
import { feeOf, potOf, potRules } from "./pots.js";
import { profileOf } from "./profile.js";
import { setupFields } from "./setup.js";
import { timeFields } from "./time-control.js";
import { teamChoices } from "./teams.js";

const WAYS = {
  casual: { label: "Casual match", action: "Find a match", about: "Meet a player of like skill. It doesn't count on the ladder." },
  ladder: { label: "Ladder match", action: "Join the ladder queue", about: "Meet a player of like skill, for trophies and a rank." },
  invite: { label: "Invite a friend", action: "Create the link", about: "Get a link to send. It doesn't count on the ladder." },
  bot: { label: "Custom game", action: "Start", about: "Choose a bot and the setup. It doesn't count on the ladder." },
};
const MAX_SEATS = 16;

/** @param {HTMLElement} root @param {import("../../helpers.js").App} app @param {import("../../wire.js").GameFacts} game */
export async function offerWays(root, app, game) {
  if (Math.max(game.min_seats, 2) > Math.min(game.max_seats, MAX_SEATS)) {
    return render(root, h("p", null, `The lobby seats 2 to ${MAX_SEATS} players, and this game has no such table.`));
  }
  const profile = await profileOf(app);
  const dialogs = h("div", { class: "slot" });

  /** @param {string} label @param {string} about @param {() => Promise<unknown>} act */
  const offer = (label, about, act) =>
    explain(h("button", { class: "button", onclick: () => profile.whyBusy() || act() }, label), () => profile.whyBusy() || about);

  /** With the player's own deck. @param {boolean} isFirstMatch */
  async function playBot(isFirstMatch) {
    const deck = game.decks ? (await deckChoice(app, game.name, { isFirstMatch })).read() : undefined;
    await profile.ask({ type: "play_bot", game: game.name, deck, ...(isFirstMatch && (await firstMatch(game))) });
  }

  const [easy, best] = [game.beginner_bot ?? "random", game.bots[0]].map((bot) => botName(bot, game.name));
  const learn = offer("Learn to play", `A guided match against a beginner's opponent, ${easy}. Nothing can be lost.`, () => playBot(true));
  const quick = offer("Play against a bot", `Start at once against ${best}. Nothing can be lost.`, () => playBot(false));
  const others = /** @type {(keyof typeof WAYS)[]} */ (Object.keys(WAYS)).map((way) =>
    offer(WAYS[way].label, WAYS[way].about, () => askForMatch(dialogs, app, game, way)),
  );
  // Somebody who has won on another device is no newcomer.
  const isNew = isNewTo(game.name) && !profile.view.standings[game.name]?.wins;
  const buttons = isNew ? [learn, ...others, quick] : [quick, ...others, learn];
  buttons[0].classList.add("primary");
  const mark = () => buttons.forEach((each) => (each.ariaDisabled = profile.whyBusy() ? "true" : null));
  render(root, h("div", { class: "ways" }, buttons), dialogs);
  mark();
  return profile.listen(mark);
}

/** @typedef {{game: import("../../wire.js").GameFacts, name: string, onInvited: () => Promise<void>}} Challenge */

/** @param {HTMLElement} root @param {import("../../helpers.js").App} app @param {Challenge} challenge */
export const askForChallenge = (root, app, challenge) => askForMatch(root, app, challenge.game, "invite", undefined, challenge);

/** The request that joins a party's search. @param {import("./profile.js").Terms} terms */
export const requestFor = ({ game, mode, seats }) => ({ type: "join_queue", game, mode, seats, party: true });

/**
 * @param {HTMLElement} root @param {import("../../helpers.js").App} app
 * @param {import("../../wire.js").GameFacts} game @param {keyof typeof WAYS} way
 * @param {import("./profile.js").Terms} [chosen] The terms, if the party's leader has chosen them.
 * @param {Challenge} [challenge] If the invitation is for one friend.
 */
export async function askForMatch(root, app, game, way, chosen, challenge) {
  const { client } = app;
  const profile = await profileOf(app);
  /** @type {Child[]} */
  const fields = [way !== "ladder" && h("p", { class: "muted" }, challenge ? "A friendly match. It doesn't count on the ladder." : WAYS[way].about)];
  /** Each gives its part of the command. @type {(() => object)[]} */
  const readers = [];
  /** @param {Child} node @param {() => object} read */
  const add = (node, read) => (fields.push(node), readers.push(read));
  /** @type {() => Promise<import("../../wire.js").Refusal | null>} */
  let whyNot = async () => null;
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
    add(check("With your party", explain(together, "Your party waits together, and sits on one team.")), () => ({ party: together.checked }));
  }
  if (game.decks) {
    const deck = await deckChoice(app, game.name, { mustBeOwned: way === "ladder" });
    add(deck.node, () => ({ deck: deck.read() }));
  }

  const pot = way === "bot" ? undefined : await potOf(client, game.name, isQueue ? way : "private");
  if (pot) {
    const rules = await potRules(client, pot);
    const isWanted = checkbox(isQueue);
    const draw = () => {
      const count = chosen?.seats ?? Number(seats.value);
      rules.draw(count, game.teams?.[count]);
      render(shown, isWanted.checked && rules.node);
    };
    const shown = h("div", { class: "slot" });
    for (const input of [seats, isWanted]) input.addEventListener("change", draw);
    draw();
    add([!isQueue && check(`Play for an entry fee of ${rules.fee}`, isWanted), shown], () => ({ fee: feeOf(isWanted.checked ? pot : null) }));
  } else if (isQueue) {
    // A fee that is published while the dialog is open is then refused, and not paid unseen.
    readers.push(() => ({ fee: {} }));
  }

  if (way === "casual") {
    const bots = checkbox(true);
    add(!pot && check("Let bots fill in if nobody comes", bots), () => ({ type: "join_queue", bots: bots.checked }));
  } else if (way === "ladder") {
    const rules = await ladderRules(app, game.name);
    const { stakes } = rules.current();
    fields.unshift(rules.obstacle);
    readers.push(() => ({ type: "join_queue", mode: way }));
    // The player may have mended it meanwhile.
    whyNot = async () => rules.current().refusal && (await rules.refresh()).refusal;
    if (stakes) {
      const [bid, most] = [number(stakes.least), "Your bid"].map((placeholder) =>
        explain(h("input", { type: "number", min: stakes.least, placeholder }), "In runes. The stake is held when the match starts."),
      );
      const inputs = [field(`Bid, of your ${number(stakes.available)} runes`, bid), field("The most you will stake", most)];
      add(h("div", { class: "setup-seats" }, inputs), () => ({ bid: numberIn(bid), max_stake: numberIn(most) }));
    }
    fields.push(rules.node);
  } else {
    if (way === "bot") {
      const label = (/** @type {string} */ name) => botName(name, game.name) + (name === game.beginner_bot ? " (for beginners)" : "");
      const bot = select(game.bots.map((name) => [name, label(name)]), !profile.view.standings[game.name]?.wins && game.beginner_bot);
      add(field("Opponent", bot), () => ({ type: "play_bot", bot: bot.value }));
    } else {
      const time = timeFields();
      const bots = h("input", { type: "number", min: 0, max: fewest + counts.length - 3, value: 0 });
      const undo = checkbox(true);
      const last = profile.view.invitation;
      if (last) fields.push(h("p", { class: "obstacle" }, `This replaces your invitation to ${titleOf(last.terms.game)}, whose link stops working.`));
      add(time.nodes, () => ({ type: "invite", wait: false, ...time.read() }));
      add(game.max_seats > 2 && field("Seats for bots", explain(bots, "Bots take these seats, and your friends the rest.")), () => ({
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
      add(game.undo && check("Allow undo", explain(undo, "Players may take back a move.")), () => ({ undo: undo.checked }));
    }
    const setup = setupFields(game.setup, await client.get(`/v1/games/${game.name}/content`), seats);
    add(setup.nodes, () => ({ setup: setup.read() }));
  }

  async function submit() {
    const refusal = await whyNot();
    if (refusal) throw new Error(refusal.message);
    await profile.ask(Object.assign({}, ...readers.map((read) => read()), chosen && requestFor(chosen)));
    await challenge?.onInvited();
  }
  if (!root.isConnected || document.querySelector("dialog[open]")) return;
  if (challenge) return openDialog(root, `Challenge ${challenge.name}: ${titleOf(game.name)}`, "Send the challenge", submit, fields);
  openDialog(root, `${WAYS[way].label}: ${titleOf(game.name)}`, chosen ? "Ready" : WAYS[way].action, submit, fields);
}
