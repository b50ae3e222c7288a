// One match: what operators have done to it and can do, and its replay.

import { h } from "../../ui/dom.js";
import { GATEWAY } from "../../ui/site.js";
import { actionLog } from "../action-log.js";
import { actionButtons } from "../actions.js";
import { panel } from "../parts.js";
import { replayPage } from "../replay/page.js";

/** @type {import("../parts.js").Page} */
export async function matchPage(root, visit) {
  const { client, subject } = visit;
  const buttons = await actionButtons(visit, "match", subject);
  const log = await actionLog(visit, { subject, limit: 5 });
  const done = log.querySelector("table") ? panel("Operators' actions", log) : "";
  if (client.login?.account.role === "operator") {
    return replayPage(root, visit, { buttons: buttons.querySelector("button") && buttons, done });
  }
  // The replay viewer holds every record, with the hidden hands.
  const link = h("a", { href: `${GATEWAY}#/match/${encodeURIComponent(subject)}` }, "Watch it as a spectator does");
  root.append(h("h1", null, "Match"), h("p", null, h("code", { class: "muted" }, subject), " ", link), buttons, done);
}
