// In the console: the chat that players have reported, and a player's friends.

/** @import * as Wire from "../../wire.js" */

import { actionButton, actorLink, badge, hashFor, namesOf, number, panel, when } from "../../console-helpers.js";
import { h, render, useStylesheet } from "../../helpers.js";

await useStylesheet(new URL("console.css", import.meta.url));

const PAGE = 20;
const PLACES = { match: "in a match", party: "in a party", tournament: "in a tournament", friend: "in a private chat" };
const COMPLAINTS = { abuse: "abuse", spam: "spam", cheating: "cheating", other: "something else" };

/** @typedef {NonNullable<import("../../console-helpers.js").Console["pages"]>[string]["mount"]} Page */

/** @type {import("../../console-helpers.js").Console} */
export default {
  pages: { reports: { label: "Reports", support: true, mount: showReports } },
  slots: { playerSummary: showContacts },
};

/** @param {HTMLElement} root @param {Parameters<Page>[1]} visit */
async function showReports(root, visit) {
  const { client, query } = visit;
  const [closed, offset] = [query.has("closed"), Math.max(Math.trunc(Number(query.get("offset"))) || 0, 0)];
  /** @type {Wire.ReportPage} */
  const { reports, next, open } = await client.get("/v1/operator/reports", { closed, offset, limit: PAGE });
  const nameOf = await namesOf(reports.flatMap(({ reporter, messages }) => [reporter, ...messages.map(({ player }) => player)]));
  /** @param {boolean} isClosed @param {number} from */
  const address = (isClosed, from) => hashFor("reports", "", { closed: isClosed ? "yes" : "", offset: from ? String(from) : "" });
  /** @param {boolean} isClosed @param {string} label */
  const tab = (isClosed, label) => h("a", { class: "button", href: address(isClosed, 0), "aria-current": isClosed === closed && "true" }, label);

  /** @param {Wire.ReportView} report */
  function card({ id, status, at, reporter, player, place, complaint, messages, by, reason, silence_seconds: silence }) {
    const lines = messages.map((message, index) => {
      const text = message.text === null ? h("i", { class: "muted" }, "This message has expired, or its author is erased.") : h("span", { dir: "auto" }, message.text);
      const isReported = index === messages.length - 1;
      const about = [h("b", null, h("bdi", null, nameOf(message.player))), " ", message.at && h("time", { class: "muted" }, when(message.at)), " "];
      return h("li", { class: isReported && "reported" }, about, isReported && badge("reported", "bad"), h("div", null, text));
    });
    const silenced = silence && ` The author was silenced for ${number(silence / 3600)} h.`;
    const end =
      status === "open"
        ? h("div", { class: "row" }, actionButton(visit, "uphold_report", "Uphold", id), actionButton(visit, "dismiss_report", "Dismiss the report", id))
        : h("p", null, badge(status), " ", by ? [actorLink(by), `: “${reason}”`, silenced] : "Nobody reviewed it in time.");
    return h(
      "article",
      { class: "panel social-report", "aria-label": `A report of ${nameOf(player)}` },
      h("h2", null, actorLink(player), `, for ${COMPLAINTS[complaint]}`),
      h("p", { class: "muted" }, "Reported by ", actorLink(reporter), ` ${PLACES[place]}, at ${when(at)}.`),
      h("ol", null, lines),
      end,
    );
  }
  render(
    root,
    h("h1", null, "Reported chat"),
    h("div", { class: "row social-tabs" }, tab(false, `Open (${number(open)})`), tab(true, "Closed")),
    reports.length ? reports.map(card) : h("p", { class: "panel muted" }, closed ? "No report has been closed." : "No report is waiting."),
    next !== null && h("p", null, h("a", { class: "button", href: address(closed, next) }, "Next page")),
  );
}

/** @param {HTMLElement} root @param {Parameters<Page>[1]} visit @param {string} actor */
async function showContacts(root, { client }, actor) {
  /** @type {Wire.PlayerContacts} */
  const { friends, blocked, muted, silence } = await client.get(`/v1/operator/players/${actor}/contacts`);
  /** @param {string} label @param {readonly string[]} players */
  const list = (label, players) =>
    players.length > 0 && h("p", null, `${label} `, players.map((each, index) => [index > 0 && ", ", actorLink(each)]), ".");
  render(
    root,
    panel(
      "Friends and chat",
      silence && h("p", { class: "console-failure" }, `Silenced until ${when(silence.until)}: “${silence.reason}”`),
      list("Friends with", friends) || h("p", { class: "muted" }, "No friends."),
      list("Has blocked", blocked),
      list("Has muted", muted),
    ),
  );
}
