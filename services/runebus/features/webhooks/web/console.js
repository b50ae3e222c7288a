// In the console: the webhooks, and each one's failures.

/** @import * as Wire from "../../wire.js" */

import { actionButton, actionPanel, badge, figures, hashFor, number, pagedTable, panel, table, when } from "../../console-helpers.js";
import { h, render, useStylesheet } from "../../helpers.js";

await useStylesheet(new URL("console.css", import.meta.url));

const PAGE = 20;
const STATUSES = { waiting: () => badge("Will be retried"), given_up: () => badge("Given up", "bad"), delivered: () => badge("Delivered", "good") };

/** @typedef {Parameters<NonNullable<import("../../console-helpers.js").Console["pages"]>[string]["mount"]>[1]} Visit */

/** @type {import("../../console-helpers.js").Console} */
export default { pages: { webhooks: { label: "Webhooks", order: 35, mount } } };

/** @param {Wire.WebhookStatus} webhook */
const state = ({ failures, given_up: givenUp, is_full: isFull }) =>
  isFull ? badge("Full", "bad") : failures ? badge("Failing", "bad") : givenUp ? badge("Needs a redelivery", "gold") : badge("Working", "good");

/** @param {string} text */
const wrapping = (text) => h("span", { class: "webhook-address" }, text);

/** @param {HTMLElement} root @param {Visit} visit */
async function mount(root, visit) {
  /** @type {Wire.WebhookStatus[]} */
  const all = await visit.client.get("/v1/operator/webhooks");
  const chosen = all.find(({ id }) => id === visit.subject);
  if (chosen) return showOne(root, visit, chosen);
  const rows = all.map((each) => [
    h("a", { href: hashFor("webhooks", each.id) }, wrapping(each.url)),
    each.events.join(", "),
    state(each),
    ...[each.delivered, each.waiting, each.given_up].map(number),
  ]);
  render(
    root,
    h("h1", null, "Webhooks"),
    panel(
      "Your other systems",
      h("p", { class: "muted" }, "A webhook sends the events that you choose to a URL, signed, and tries again until they arrive."),
      rows.length ? table(["Receiver", "Events", "State", "#Delivered", "#Waiting", "#Given up"], rows) : h("p", null, "There is no webhook."),
      h("p", null, actionButton(visit, "add_webhook", "Add a webhook")),
    ),
  );
}

/** @param {HTMLElement} root @param {Visit} visit @param {Wire.WebhookStatus} webhook */
async function showOne(root, visit, webhook) {
  const { id, url, events, paused_until: pausedUntil, behind_since: behindSince, delivered_at: deliveredAt } = webhook;
  const failures = pagedTable(["When", "Event", "#Attempt", "Cause", "Now"], "No attempt has failed.", async (next) => {
    const offset = Number(next ?? 0);
    /** @type {Wire.WebhookFailure[]} */
    const page = await visit.client.get(`/v1/operator/webhooks/${id}/failures`, { offset, limit: PAGE });
    const rows = page.map(({ at, message, type, stream, attempt, cause, status }) => [
      when(at),
      h("span", { title: message }, `${type} in `, wrapping(stream)),
      attempt,
      cause,
      h("div", { class: "row" }, STATUSES[status ?? "waiting"](), status !== "delivered" && actionButton(visit, "redeliver_webhook", "Redeliver this", id, { message, hours: 0 })),
    ]);
    return { rows, next: page.length === PAGE ? offset + PAGE : null };
  });
  const [log, actions] = await Promise.all([failures, actionPanel(visit, "webhook", id)]);
  render(
    root,
    h("h1", null, wrapping(`The webhook to ${new URL(url).host}`)),
    panel(
      "Deliveries",
      h("p", null, state(webhook), ` It sends ${events.join(", ")} to `, wrapping(url), `, since ${when(webhook.added_at)}.`),
      pausedUntil && h("p", null, `The receiver is tried again at ${when(pausedUntil)}.`),
      behindSince && h("p", null, `Events since ${when(behindSince)} wait in the logs, and follow when there is room.`),
      figures([
        ["Delivered", number(webhook.delivered)],
        ["Waiting", number(webhook.waiting)],
        ["Given up", number(webhook.given_up)],
        ["Last delivery", deliveredAt ? when(deliveredAt) : "None"],
      ]),
    ),
    actions,
    panel("Failures", log),
  );
}
