// The header's link to the inbox, with the count of what is unread.

/** @import { InboxView, Notification } from "./types.js" */

import { h, render, s } from "../../helpers.js";
import { followInbox, markRead, sentencesOf } from "./inbox.js";

const BELL = "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20h4M12 3v2";
// Their own services put these above the page, with the buttons that answer them.
const SHOWN_ELSEWHERE = ["challenge", "party", "rematch", "friend_request", "friend"];

/** @param {Notification} notification */
const isInSight = ({ link }) => !document.hidden && location.hash === `#/${link}`;

/** @type {import("../../helpers.js").Mount} */
export function showBell(root, app) {
  /** @type {InboxView | undefined} */
  let shown;
  /** The greatest number that this page has seen. */
  let newest = 0;

  /** @param {number} unread */
  function draw(unread) {
    const label = unread ? `Notifications, ${unread} unread` : "Notifications";
    render(root, h("a", { class: "button inbox-bell", href: "#/notifications", "aria-label": label, title: label, dataset: { key: "notifications" } },
      s("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: BELL })), unread > 0 && h("b", null, String(unread))));
  }

  const readWhatIsInSight = () => markRead(app, shown?.notifications.filter(isInSight) ?? []);

  /** @param {InboxView} view */
  async function take(view) {
    const isNews = (/** @type {Notification} */ each) => each.number > newest && each.is_unread && !isInSight(each) && !SHOWN_ELSEWHERE.includes(each.sort);
    const news = shown && location.hash !== "#/notifications" && view.notifications.find(isNews);
    [shown, newest] = [view, Math.max(newest, view.notifications[0]?.number ?? 0)];
    draw(view.unread);
    readWhatIsInSight();
    if (news) app.toast((await sentencesOf(app, [news]))(news));
  }

  draw(0);
  addEventListener("hashchange", readWhatIsInSight, { signal: app.session });
  document.addEventListener("visibilitychange", readWhatIsInSight, { signal: app.session });
  return followInbox(app, take);
}
