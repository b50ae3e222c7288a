// Under a match's result: the quests that it moved.

/** @import { App, MatchEnd } from "../../helpers.js" */
/** @import { RewardsView } from "./types.js" */

import { follow, h, render } from "../../helpers.js";
import { questItem } from "./parts.js";

/** @param {HTMLElement} root @param {App} app @param {MatchEnd} end */
export function showQuests(root, app, { stream, match }) {
  if (!match.seats.includes(app.actor)) return;
  return follow(app, "rewards", (update) => {
    /** @type {RewardsView | undefined} */
    const view = update.view;
    if (!view) return;
    // A quest that an earlier match finished is no news.
    const paid = new Set(view.latest.filter((each) => each.match === stream).map(({ name }) => name));
    const moved = [view.daily, view.weekly].flatMap(({ quests, matches }) =>
      quests.filter(({ id, name, earned }) => matches[stream]?.includes(id) && (!earned || paid.has(name))));
    const shown = moved.toSorted((a, b) => Number(b.earned) - Number(a.earned)).slice(0, 3);
    render(root, shown.length > 0 && h("ul", { class: "quests brief", "aria-label": "Quests" }, shown.map((quest) => questItem(app, quest))));
  });
}
