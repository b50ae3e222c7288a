// The inbox. What is shown here counts as read, and stays marked as new for this visit.

/** @import { InboxView, Notification } from "./types.js" */

import { askFirst, button, fillSlot, h, render } from "../../helpers.js";
import { followInbox, markRead, sentencesOf } from "./inbox.js";

const WHEN = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/** @type {import("../../helpers.js").Mount} */
export function mount(root, app) {
  /** @type {Set<number>} */
  const fresh = new Set();
  /** @type {(() => void)[]} */
  const bundles = [];
  let draws = 0;
  /** @type {Notification[]} */
  let shown = [];
  const readIfInSight = () => document.hidden || markRead(app, shown);

  /** @param {Notification[]} all */
  const dismiss = (all) => app.client.send("inbox", { type: "dismiss_notifications", numbers: all.map((each) => each.number) });

  /** @param {Notification} notification @param {string} words */
  function entry(notification, words) {
    const { number, at, link, bundle, is_over: isOver } = notification;
    const isNew = fresh.has(number) && !isOver;
    const contents = h("div");
    if (bundle) bundles.push(fillSlot("bundle", contents, app, { bundle }).stop);
    const remove = button(`dismiss ${number}`, "Dismiss", () => dismiss([notification]));
    remove.ariaLabel = `Dismiss: ${words}`;
    return h("li", { class: isNew && "new" },
      h("div", null,
        link ? h("a", { href: `#/${link}`, dataset: { key: `open ${number}` } }, words) : h("span", { class: isOver && "muted" }, words),
        contents,
        h("small", { class: "muted" }, h("time", { datetime: new Date(at).toISOString() }, WHEN.format(at)), isOver && " · No longer open", isNew && [" · ", h("b", null, "New")])),
      remove);
  }

  /** @param {InboxView} view */
  async function draw({ notifications }) {
    const own = ++draws;
    for (const each of notifications) if (each.is_unread) fresh.add(each.number);
    const sentence = await sentencesOf(app, notifications);
    if (own !== draws) return;
    shown = notifications;
    readIfInSight();
    bundles.splice(0).forEach((stop) => stop());
    const clear = async () => (await askFirst("Dismiss all notifications?", "They can't be brought back.", "Dismiss all")) && dismiss(notifications);
    render(root, h("section", { class: "inbox" },
      h("div", { class: "row" }, h("h1", null, "Notifications"), notifications.length > 1 && button("dismiss all", "Dismiss all", clear)),
      notifications.length
        ? h("ul", { class: "panel" }, notifications.map((each) => entry(each, sentence(each))))
        : h("p", { class: "panel muted" }, "Nothing is waiting. Your turns, challenges and prizes are kept here while you are away.")));
  }

  const stop = followInbox(app, draw);
  document.addEventListener("visibilitychange", readIfInSight);
  return () => {
    draws++;
    document.removeEventListener("visibilitychange", readIfInSight);
    for (const end of [stop, ...bundles]) end();
  };
}
