// One match: what operators have done to it and can do, and its replay.

/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { titleOf } from "../../ui/games.js";
import { GATEWAY } from "../../ui/site.js";
import { words } from "../../ui/text.js";
import { actionLog } from "../action-log.js";
import { actionButtons } from "../actions.js";
import { byWhenWhy, seatsOf, statusOf } from "../match-facts.js";
import { badge, hashFor, panel, when } from "../parts.js";
import { replayPage } from "../replay/page.js";

/** @type {import("../parts.js").Page} */
export async function matchPage(root, visit) {
  const { client } = visit;
  const subject = visit.subject.trim().slice(0, 200);
  const isId = /^match\.\d+\.[a-z0-9_-]+$/.test(subject);
  /** @type {Wire.MatchPage | false} */
  const found = isId && (await client.get("/v1/operator/matches", { id: subject, limit: 1 }));
  const match = found && found.matches.find(({ stream }) => stream === subject);
  if (!found || !match) {
    if (found && found.unreadable) throw new Error(`${subject} can't be read. \`runebus audit\` says why.`);
    const search = h("a", { href: hashFor("matches", "", { id: subject }) }, "Search for it as a part of an id");
    return root.append(h("h1", null, "Match"), h("p", { class: "panel console-found" }, `There is no match “${subject}”. `, search, "."));
  }
  const annulment = found.annulments?.[subject];
  const [buttons, log] = await Promise.all([actionButtons(visit, "match", subject), actionLog(visit, { subject, limit: 5 })]);
  const done = [
    annulment && h("p", { class: "console-failure" }, `${words(annulment.how)} `, byWhenWhy(annulment), " It counts for nothing."),
    log.querySelector("table") && panel("Operators' actions", log),
  ];
  if (client.login?.account.role === "operator") {
    return replayPage(root, { ...visit, subject }, { buttons: buttons.querySelector("button") && buttons, done, annulment });
  }
  // The replay viewer holds every record, with the hidden hands.
  const link = h("a", { href: `${GATEWAY}#/match/${subject}` }, "Watch it as a spectator does");
  const facts = [badge(titleOf(match.game), "gold"), statusOf(match, annulment), h("code", { class: "muted" }, subject)];
  root.append(
    h("div", { class: "console-page" },
      h("h1", { class: "console-seats" }, seatsOf(match)),
      h("div", { class: "row" }, facts, h("span", null, `Began ${when(match.created_at)}`), link),
      done,
      buttons),
  );
}
