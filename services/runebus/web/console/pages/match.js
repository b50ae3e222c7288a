// One match: its replay, and what operators have done to it.

import { h } from "../../ui/dom.js";
import { GATEWAY } from "../../ui/site.js";
import { actionPanel } from "../action-log.js";
import { replayPage } from "../replay/page.js";

/** @type {import("../parts.js").Page} */
export async function matchPage(root, visit) {
  const { client, subject } = visit;
  if (client.login?.account.role === "operator") await replayPage(root, visit);
  else {
    // The replay viewer holds every record, with the hidden hands.
    const link = h("a", { href: `${GATEWAY}#/match/${encodeURIComponent(subject)}` }, "Watch it as a spectator does");
    root.append(h("h1", null, "Match"), h("p", null, h("code", { class: "muted" }, subject), " ", link));
  }
  if (!visit.signal.aborted) root.append(await actionPanel(visit, "match", subject));
}
