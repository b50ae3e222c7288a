/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { fillSlot } from "../../ui/extensions.js";
import { words } from "../../ui/text.js";
import { actionLog } from "../action-log.js";
import { actionButton } from "../actions.js";
import { dateInput, daysOf, field, number, panel, searchForm, select, table, textInput } from "../parts.js";

/** @type {import("../parts.js").Page} */
export async function logPage(root, visit) {
  const { client, query } = visit;
  /** @type {[Wire.ActionSummary[], Record<string, Wire.GrantLimit>]} */
  const [actions, limits] = await Promise.all([client.get("/v1/operator/actions"), client.get("/v1/operator/limits")]);
  const names = actions.map(({ name }) => /** @type {[string, string]} */ ([name, words(name)]));
  const others = h("div");
  const slot = fillSlot("actions", others, visit, actions.map(({ name }) => name));
  root.append(
    h("h1", null, "Operators' actions"),
    others,
    searchForm(
      "log",
      "Search",
      field("Who", textInput("by", query, "An operator's name")),
      field("Subject", textInput("subject", query, "A player or an id")),
      field("Action", select("action", [["", "Any"], ...names.sort()], query.get("action"))),
      field("Words", textInput("words", query, "Of the reason")),
      field("From", dateInput("from", query)),
      field("To", dateInput("to", query)),
    ),
  );
  const filters = Object.fromEntries(["by", "subject", "action", "words"].map((name) => [name, query.get(name) || null]));
  const log = await actionLog(visit, { ...filters, ...daysOf(query) });
  const rows = Object.entries(limits).map(([thing, { each, daily }]) => [
    thing === "*" ? "Any other currency" : words(thing),
    number(each),
    number(daily),
  ]);
  const setter = actions.find(({ name }) => name === "set_support_limit");
  root.append(
    h("section", { class: "panel" }, log),
    panel(
      "What each support agent may give",
      table(["Of", "#In one action", "#In one day (UTC)"], rows),
      setter && h("div", { class: "console-actions" }, actionButton(visit, setter.name, setter.title)),
    ),
  );
  return slot.stop;
}
