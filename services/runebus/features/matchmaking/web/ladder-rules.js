// A ladder's rules in the server's figures, for its page and for the dialog that joins it.

/** @import * as Wire from "../../wire.js" */

import { h, namesOf, number, refusalText, render } from "../../helpers.js";
import { listed } from "./banner.js";
import { dayAndTime } from "./time-control.js";

/** Where a player can mend what keeps them off the ladder. @type {Record<string, [string, string]>} */
const REMEDIES = { account_needed: ["#/account", "Create an account"], insufficient_runes: ["#/wallet", "See your wallet"] };

/**
 * `node` stays true across midnight for as long as it is on the page, and `obstacle` says why the player can't join.
 * @param {import("../../helpers.js").App} app @param {string} game
 */
export async function ladderRules({ client }, game) {
  const [node, obstacle] = [h("ul", { class: "ladder-rules" }), h("p", { class: "obstacle", role: "status" })];
  /** @type {Wire.LadderRules} */
  let known;

  async function refresh() {
    /** @type {Wire.LadderRules} */
    const rules = await client.get(`/v1/ladders/${encodeURIComponent(game)}`);
    const spent = Object.keys(rules.met).filter((other) => rules.met[other] >= rules.daily_meetings).slice(0, 20);
    const items = Object.entries(inWords(rules, spent.map(await namesOf(client, spent))));
    render(node, items.map(([topic, text]) => text && h("li", null, h("strong", null, `${topic}. `), text)));
    const [href, label] = REMEDIES[rules.refusal?.code ?? ""] ?? [];
    obstacle.hidden = !rules.refusal;
    render(obstacle, rules.refusal && refusalText(rules.refusal), " ", href && h("a", { href }, label));
    return (known = rules);
  }

  await refresh();
  // A timer for midnight itself would be late after the computer has slept.
  let [isReading, wasShown] = [false, false];
  const timer = setInterval(async () => {
    if (wasShown && !node.isConnected) return clearInterval(timer);
    wasShown = true;
    if (isReading || client.now() < known.day_ends) return;
    isReading = true;
    await refresh().catch(() => {});
    isReading = false;
  }, 1000);
  return { node, obstacle, refresh, current: () => known };
}

/** @param {Wire.LadderRules} rules @param {string[]} spent The names of those whom the player can't meet again today. */
function inWords({ win, loss, min_turns, daily_meetings, day_ends, stakes }, spent) {
  /** @param {number} count @param {string} one @param {string} [many] */
  const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
  return {
    Trophies: `A win gives ${number(win)}, and a loss takes ${number(loss)}.`,
    Stakes:
      stakes &&
      `Each player stakes at least ${number(stakes.least)} runes, and can lose them. The stake is the average of the bids, ` +
        `with no bid counted above ${stakes.cap_percent}% of the poorest player's runes. It never passes the most that you allow.`,
    Newcomers: stakes?.limit && `For ${counted(stakes.limited_matches, "more match", "more matches")}, you stake at most ${number(stakes.limit)} runes.`,
    Winnings: stakes?.winnings_left != null && `You can win ${number(stakes.winnings_left)} more runes from other players today, and your stake is cut to fit.`,
    Loot: stakes && `You can win ${number(stakes.loot_left)} more runes of loot today.`,
    Opponents:
      `You meet the same player at most ${counted(daily_meetings, "time")} a day. The next day starts on ${dayAndTime(day_ends)}, your time.` +
      (spent.length ? ` Until then you can't meet ${listed(spent)} again.` : ""),
    Leaving: min_turns > 0 && `Leave before you have played ${counted(min_turns, "turn")}, and it is no contest. You then wait to join again.`,
  };
}
