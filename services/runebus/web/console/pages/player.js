import { h } from "../../ui/dom.js";
import { fillSlot } from "../../ui/extensions.js";
import { actionPanel } from "../action-log.js";
import { actorOf, badge, field, hashFor, namesOf, panel, searchForm, textInput, when } from "../parts.js";
import { matchTable } from "./matches.js";

/** @param {import("../../client/types.js").Standing} standing */
function badges({ account, erased }) {
  const until = account?.suspended_until;
  return [
    erased && badge("erased", "bad"),
    account?.suspended && badge(until ? `suspended until ${when(until)}` : "suspended for good", "bad"),
    account?.guest && badge("guest"),
    account && account.role !== "player" && badge(account.role, "gold"),
  ];
}

/** @type {import("../parts.js").Page} */
export async function playerPage(root, visit) {
  const { client, query } = visit;
  const form = searchForm("player", "Find", field("Player", textInput("who", query, "A name or an actor")));
  root.append(h("h1", null, "Players"), form);
  const who = query.get("who");
  if (!who) return;
  const actor = await actorOf(client, who);
  // The name may be about to change, or to be erased.
  if (!visit.signal.aborted) history.replaceState(null, "", hashFor("player", "", { who: actor }));
  const [nameOf, matches, actions, standing] = await Promise.all([
    namesOf(client, [actor]),
    matchTable(client, { player: actor, limit: 10 }),
    actor.startsWith("player.") ? actionPanel(visit, "player", actor) : "",
    client.get("/v1/operator/standing", { player: actor }),
  ]);
  root.append(panel(nameOf(actor), h("code", { class: "muted" }, actor), " ", badges(standing)), actions);
  const slot = fillSlot("player", root, visit, actor);
  root.append(panel("Matches", matches));
  return slot.stop;
}
