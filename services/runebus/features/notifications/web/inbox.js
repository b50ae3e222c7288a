// The player's inbox, which the bell and the page follow through one subscription.

/** @import { App } from "../../helpers.js" */
/** @import { InboxView, Notification } from "./types.js" */

import { follow, namesOf, titleOf } from "../../helpers.js";

/** @type {WeakMap<AbortSignal, {view?: InboxView, listeners: Set<(view: InboxView) => void>}>} */
const bySession = new WeakMap();

/** Calls `listener` with the present and with each change. It returns the way to stop.
 * @param {App} app @param {(view: InboxView) => void} listener */
export function followInbox(app, listener) {
  const inbox = bySession.get(app.session) ?? { listeners: new Set() };
  if (!bySession.has(app.session)) {
    bySession.set(app.session, inbox);
    follow(app, "inbox", ({ view }) => ((inbox.view = view), inbox.listeners.forEach((each) => each(view)))).then(
      (stop) => (app.session.aborted ? stop() : app.session.addEventListener("abort", stop)),
      () => bySession.delete(app.session),
    );
  }
  inbox.listeners.add(listener);
  if (inbox.view) listener(inbox.view);
  return () => void inbox.listeners.delete(listener);
}

/** @param {App} app @param {Notification[]} notifications */
export function markRead({ client }, notifications) {
  const numbers = notifications.filter((each) => each.is_unread).map((each) => each.number);
  // Another tab may have been quicker. After any other failure, they merely stay unread.
  if (numbers.length) client.send("inbox", { type: "read_notifications", numbers }).catch(() => {});
}

/** @param {App} app @param {Notification[]} notifications @returns {Promise<(notification: Notification) => string>} */
export async function sentencesOf({ client }, notifications) {
  const nameOf = await namesOf(client, notifications.map((each) => each.sender ?? ""));
  return ({ text, sender, game }) =>
    text.replace(/\{sender\}|\{game\}/g, (mark) => (mark === "{sender}" ? sender && nameOf(sender) : game && titleOf(game)) ?? mark);
}
