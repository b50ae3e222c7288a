// Finding a player, and all that is known of one.

/** @import * as Wire from "../../client/types.js" */
/** @import { Page, Visit } from "../parts.js" */

import { h, render } from "../../ui/dom.js";
import { fillSlot } from "../../ui/extensions.js";
import { actionLog } from "../action-log.js";
import { actionButtons } from "../actions.js";
import { accountBadges, findPlayers, playerChoices } from "../finding-players.js";
import { byWhenWhy } from "../match-facts.js";
import { namesOf } from "../names.js";
import { badge, field, hashFor, panel, searchForm, textInput, when } from "../parts.js";
import { matchTable } from "./matches.js";

const PLAYER = /^player\.(0|[1-9]\d{0,3})\.[a-z0-9_-]{1,64}$/;

const addressOf = (/** @type {string} */ actor) => hashFor("player", "", { who: actor });

/** @type {Page} */
export async function playerPage(root, visit) {
  const { client, query } = visit;
  const form = searchForm("player", "Find", field("Player", textInput("who", query, "Any part of a name, or an actor")));
  root.append(h("h1", null, "Players"), form);
  const who = query.get("who")?.trim();
  if (!who) return;
  const { actor, ...found } = await findPlayers(client, who);
  if (!actor) return root.append(playerChoices(who, found, addressOf));
  // The name may be about to change, or to be erased.
  if (!visit.signal.aborted) history.replaceState(null, "", addressOf(actor));

  const isPlayer = PLAYER.test(actor);
  const [nameOf, matches, standing, buttons, log] = await Promise.all([
    namesOf([actor]),
    matchTable(client, { player: actor, limit: 10 }, "They have played no match."),
    /** @type {Promise<Wire.Standing>} */ (client.get("/v1/operator/standing", { player: actor })),
    isPlayer && actionButtons(visit, "player", actor),
    isPlayer && actionLog(visit, { subject: actor, limit: 5 }, "No operator has done anything to this player."),
  ]);
  const { account, erased } = standing;
  const hasPlayed = Boolean(matches.querySelector("table"));
  // Whoever exists can at least be exported, so one who has no action is nobody.
  if (!account && !erased && !hasPlayed && !(buttons && buttons.querySelector("button"))) {
    return root.append(h("p", { class: "panel console-found" }, `There is no player ${actor}. It has no account, and has played no match.`));
  }
  const sections = h("nav", { class: "row console-sections", "aria-label": "On this page" });
  const summary = h("div", { class: "console-summary" });
  const past = h("div", { class: "console-page" });
  root.append(
    h("section", { class: ["panel console-person", account?.suspended && "suspended"] },
      h("div", { class: "row" }, h("h2", null, h("bdi", null, nameOf(actor))), erased && badge("erased", "bad"), account && accountBadges(account)),
      account?.suspended && (await suspension(client, account)),
      accountFacts(actor, standing),
      buttons),
    sections,
    summary,
    past,
  );
  const filter = hasPlayed && h("p", null, h("a", { href: hashFor("matches", "", { player: actor }) }, "Search their matches by game or day"));
  render(past, log && panel("Sanctions and operators' actions", log), panel("Matches", matches, filter));
  // A bot or a service owns nothing.
  if (!isPlayer) return;
  const slots = [fillSlot("playerSummary", summary, visit, actor), fillSlot("player", past, visit, actor)];
  Promise.all(slots.map(({ drawn }) => drawn)).then(() => render(sections, [...past.querySelectorAll("h2")].map(jumpTo)));
  return () => slots.forEach((slot) => slot.stop());
}

/** @param {HTMLElement} heading */
function jumpTo(heading) {
  heading.tabIndex = -1;
  const onclick = () => (heading.scrollIntoView(), heading.focus({ preventScroll: true }));
  return h("button", { type: "button", "aria-label": `Go to ${heading.textContent}`, onclick }, heading.textContent);
}

/** @param {Visit["client"]} client @param {Wire.Account} account */
async function suspension(client, { actor, suspended_until: until }) {
  /** @type {Wire.LogPage} */
  const { entries } = await client.get("/v1/operator/log", { subject: actor, action: "suspend", limit: 20 });
  const entry = entries.find(({ status, subject }) => status !== "failed" && subject === actor);
  const deed = entry ? ["Suspended ", byWhenWhy(entry)] : "Suspended, with no entry in the log of operators' actions.";
  return h("p", { class: "console-failure" }, deed, ` They are locked out ${until ? `until ${when(until)}` : "for good"}.`);
}

/** @param {string} actor @param {Wire.Standing} standing */
function accountFacts(actor, { account, erased, former_names, external_id, providers }) {
  /** @type {[string, import("../../ui/dom.js").Child][]} */
  const facts = [
    ["Actor", h("code", null, actor)],
    ["Account", !account && (erased ? "Erased" : "None")],
    ["Joined", account && when(account.created_at)],
    ["Earlier names", former_names.length > 0 && former_names.map((name, index) => [index > 0 && ", ", h("bdi", null, name)])],
    ["Your own id for them", external_id],
    ["Signs in at", providers.join(", ")],
  ];
  const given = facts.filter(([, value]) => value);
  return h("dl", { class: "console-facts" }, given.map(([label, value]) => h("div", null, h("dt", null, label), h("dd", null, value))));
}
