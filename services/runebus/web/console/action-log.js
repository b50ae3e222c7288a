// What operators have done: who, when, what and why.

/** @import * as Wire from "../client/types.js" */
/** @import { Visit } from "./parts.js" */

import { h } from "../ui/dom.js";
import { actionButtons, causeOf, sentence } from "./actions.js";
import { actorLink, badge, hashFor, pagedTable, panel, when } from "./parts.js";

const ACTOR = /(\bplayer\.\d+\.[a-z0-9_-]+)/;

/** @param {Wire.LogEntry} entry @param {Record<string, string>} names */
export const operatorOf = ({ account, by }, names) =>
  account ? (names[account] ?? account) : `${by.replace(/^operator\./, "")} (command line)`;

/**
 * The entries that fit, the newest first. The filters are those of `GET /v1/operator/log`.
 * @param {Visit} visit @param {Record<string, string | number | null>} filters @param {string} [empty]
 */
export function actionLog(visit, filters, empty = "No action fits.") {
  return pagedTable(["When", "Who", "Action", "What happened", "Why"], empty, async (before) => {
    /** @type {Wire.LogPage} */
    let page = { entries: [], names: {}, next: before };
    do page = await visit.client.get("/v1/operator/log", { limit: 20, ...filters, before: page.next });
    while (!page.entries.length && page.next !== null);
    return { rows: page.entries.map((entry) => row(visit, entry, page.names, filters.subject)), next: page.next };
  });
}

/**
 * A subject's buttons, and what has been done to it.
 * @param {Visit} visit @param {string} about @param {string} subject
 */
export async function actionPanel(visit, about, subject) {
  const [buttons, log] = await Promise.all([
    actionButtons(visit, about, subject),
    actionLog(visit, { subject, limit: 5 }, "Nothing has been done here."),
  ]);
  return panel("Operators' actions", buttons, log);
}

/** For one of your own that was cut short. It is the same request again. @param {Visit} visit @param {Wire.LogEntry} entry */
function finishButton({ client, refresh }, { action, id, subject, fields, reason, account, status, erased }) {
  if (status !== "unfinished" || erased || account !== client.login?.account.actor) return null;
  const onclick = () =>
    client.request("POST", `/v1/operator/actions/${action}`, { id, subject, fields, reason }).then(
      (result) => refresh(result.text),
      (error) => refresh(causeOf(error)),
    );
  return h("div", null, h("button", { type: "button", class: "button", onclick }, "Finish it"));
}

/** @param {Visit} visit @param {Wire.LogEntry} entry @param {Record<string, string>} names @param {unknown} here */
function row(visit, entry, names, here) {
  const named = (/** @type {string} */ text) =>
    text.split(ACTOR).map((part, index) => (index % 2 ? actorLink(part, names[part] ?? part) : part));
  const given = Object.entries(entry.gives).map(([thing, amount]) => `${amount.toLocaleString("en")} ${thing}`);
  const erased = `The details were erased with a player's account.${given.length ? ` It gave ${given.join(", ")}.` : ""}`;
  const text = entry.status === "failed" && !ACTOR.test(entry.text) ? sentence(entry.text) : entry.text;
  const isNamed = !entry.subject || entry.subject === here || entry.text.includes(entry.subject);
  const subject = entry.about === "match" ? h("a", { href: hashFor("match", entry.subject) }, "The match") : named(entry.subject);
  return [
    when(entry.at),
    operatorOf(entry, names),
    [entry.title, entry.status !== "done" && [" ", badge(entry.status, "bad")], finishButton(visit, entry)],
    h("div", { class: "console-wrap" }, entry.erased ? h("span", { class: "muted" }, erased) : named(text), !isNamed && h("div", null, subject)),
    h("div", { class: "console-wrap" }, entry.reason ? named(entry.reason) : h("span", { class: "muted" }, entry.erased ? "Erased" : "None was given")),
  ];
}
