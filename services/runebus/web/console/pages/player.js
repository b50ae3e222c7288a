import { h } from "../../ui/dom.js";
import { fillSlot } from "../../ui/extensions.js";
import { actorOf, field, namesOf, panel, searchForm, textInput } from "../parts.js";
import { matchTable } from "./matches.js";

/** @type {import("../parts.js").Page} */
export async function playerPage(root, visit) {
  const { client, query } = visit;
  const form = searchForm("player", "Find", field("Player", textInput("who", query, "A name or an actor")));
  root.append(h("h1", null, "Players"), form);
  const who = query.get("who");
  if (!who) return;
  const actor = await actorOf(client, who);
  const [nameOf, matches] = await Promise.all([
    namesOf(client, [actor]),
    matchTable(client, { player: actor, limit: 10 }),
  ]);
  root.append(panel(nameOf(actor), h("code", { class: "muted" }, actor)));
  const slot = fillSlot("player", root, visit, actor);
  root.append(panel("Matches", matches));
  return slot.stop;
}
