// The rewards page: the daily streak, the quests, and what was lately given.

/** @import { App } from "../../helpers.js" */
/** @import { Quests, Reward, RewardsView } from "./types.js" */

import { button, follow, h, number, panel, refusalText, render } from "../../helpers.js";
import { tellLink } from "./link.js";
import { bundleOf, questItem } from "./parts.js";

const SOURCES = { streak: "Daily reward", quest: "Quest", achievement: "Achievement", gift: "Gift" };

/** @param {number} at @param {Intl.DateTimeFormatOptions} [parts] */
const timeOf = (at, parts) => new Date(at).toLocaleString("en", { hour: "numeric", minute: "2-digit", ...parts });

/** @param {App} app @param {RewardsView} view */
function streakPanel(app, { streak: { length, can_claim, today, rewards }, changes_at }) {
  async function claim() {
    const { error } = await app.client.send("rewards", { type: "claim_streak" });
    if (error) app.toast(refusalText(error));
  }
  const first = length + Number(can_claim) - today;
  const days = rewards.map((bundle, place) => {
    const isClaimed = place < today || (place === today && !can_claim);
    return h("li", { class: isClaimed && "claimed", "aria-current": place === today ? "date" : null },
      h("small", null, `Day ${number(first + place)}`), bundleOf(app, bundle),
      (isClaimed || place === today) && h("span", { class: ["badge", isClaimed ? "good" : "gold"] }, isClaimed ? "Claimed" : "Today"));
  });
  const run = length > 1 ? `You have come ${number(length)} days in a row. ` : "";
  return panel("Daily reward",
    h("p", { class: "muted" }, run, rewards.length > 1 ? "Claim it every day to go on to the next. A missed day starts you again at day 1." : "You can claim it once a day."),
    h("ol", { class: "streak" }, days),
    h("p", { role: "status" }, can_claim
      ? button("claim", "Claim today's reward", claim, { primary: true })
      : `Today's reward is yours. The next comes at ${timeOf(changes_at)}, your time.`));
}

/** @param {App} app @param {string} title @param {Quests} period @param {string} when */
function questsPanel(app, title, { quests }, when) {
  return quests.length > 0 && panel(title,
    h("p", { class: "muted" }, `They start again ${when}, your time.`),
    h("ul", { class: "quests" }, quests.map((quest) => questItem(app, quest))));
}

/** @param {App} app @param {Reward} reward */
function rewardItem(app, { source, name, bundle, at, match }) {
  return h("li", null,
    h("div", null, `${SOURCES[source]}: ${name}`,
      h("small", { class: "muted" }, timeOf(at, { month: "short", day: "numeric" }), match && [" · ", h("a", { href: `#/match/${match}` }, "see the match")])),
    h("div", null, bundleOf(app, bundle)));
}

/** @type {import("../../helpers.js").Mount} */
export function mount(root, app) {
  return follow(app, "rewards", (update) => {
    /** @type {RewardsView | undefined} */
    const view = update.view;
    if (!view) return;
    const { streak, daily, weekly, latest, min_moves } = view;
    const hasQuests = daily.quests.length + weekly.quests.length > 0;
    tellLink(view);
    render(root, h("div", { class: "rewards" },
      h("h1", null, "Rewards"),
      streak.rewards.length > 0 && streakPanel(app, view),
      hasQuests && [
        h("div", { class: "columns" },
          questsPanel(app, "Today's quests", daily, `at ${timeOf(daily.ends_at)}`),
          questsPanel(app, "This week's quests", weekly, `on ${new Date(weekly.ends_at).toLocaleDateString("en", { weekday: "long" })} at ${timeOf(weekly.ends_at)}`)),
        h("p", { class: "muted" }, h("a", { href: "#/" }, "Play a match"), " to work on them. A quest pays by itself when the match ends. ",
          `A match that is resigned, drawn by agreement or lost on time counts only if you made at least ${min_moves} ${min_moves > 1 ? "moves" : "move"}.`),
      ],
      panel("Lately given", latest.length
        ? h("ul", { class: "quests" }, latest.map((reward) => rewardItem(app, reward)))
        : h("p", { class: "muted" }, "Nothing yet. What you earn, and any gifts, will be listed here."))));
  });
}
