// What operators have done: who, when, what and why.

/** @import * as Wire from "../client/types.js" */
/** @import { Visit } from "./parts.js" */

import { h } from "../ui/dom.js";
import { actionButtons, causeOf, sentence } from "./actions.js";
import { actorLink, withNames } from "./names.js";
import { badge, hashFor, pagedTable, panel, when } from "./parts.js";

/**
 * The entries that fit, the newest first. The filters are those of `GET /v1/operator/log`.
 * @param {Visit} visit @param {Record<string, string | number | null>} filters @param {string} [empty]
 */
export function actionLog(visit, filters, empty = "No action fits.") {
  return pagedTable(["When", "Who", "Action", "What happened", "Why"], empty, async (before) => {
    /** @type {Wire.LogPage} */
    const { entries, next } = await visit.client.get("/v1/operator/log", { limit: 20, ...filters, before });
    return { rows: entries.map((entry) => row(visit, entry, filters.subject)), next };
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

/** @param {Visit} visit @param {Wire.LogEntry} entry @param {unknown} here */
function row(visit, entry, here) {
  const given = Object.entries(entry.gives).map(([thing, amount]) => `${amount.toLocaleString("en")} ${thing}`);
  const erased = `The details were erased with a player's account.${given.length ? ` It gave ${given.join(", ")}.` : ""}`;
  const text = entry.status === "failed" && !entry.text.startsWith("player.") ? sentence(entry.text) : entry.text;
  const isNamed = !entry.subject || entry.subject === here || entry.text.includes(entry.subject);
  const subject = entry.about === "match" ? h("a", { href: hashFor("match", entry.subject) }, "The match") : withNames(entry.subject);
  return [
    when(entry.at),
    actorLink(entry.by),
    [entry.title, entry.status !== "done" && [" ", badge(entry.status, "bad")], finishButton(visit, entry)],
    h("div", { class: "console-wrap" }, entry.erased ? h("span", { class: "muted" }, erased) : withNames(text), !isNamed && h("div", null, subject)),
    h("div", { class: "console-wrap" }, entry.reason ? withNames(entry.reason) : h("span", { class: "muted" }, entry.erased ? "Erased" : "None was given")),
  ];
}
