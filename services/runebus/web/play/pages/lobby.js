// Every installed game, and matches to resume or watch. Services add the ways to start one.

/** @import * as Wire from "../../client/types.js" */
/** @import { App } from "../../ui/extensions.js" */

import { h, render, useStylesheet } from "../../ui/dom.js";
import { fillSlot, hasSlot } from "../../ui/extensions.js";
import { panel } from "../../ui/forms.js";
import { cover, filesOf, hostedGames, rulesLink, titleOf } from "../../ui/games.js";
import { matchEntry, showMatches } from "../../ui/lists.js";
import { namesAt, namesOf } from "../../ui/names.js";
import { SITE } from "../../ui/site.js";

await useStylesheet(new URL("lobby.css", import.meta.url));

const LISTED = 8;

/** @type {import("../../ui/extensions.js").Mount} */
export async function mount(root, app) {
  const games = await hostedGames(app.client);
  /** @type {ReturnType<typeof fillSlot>[]} */
  const slots = [];

  /** @param {Wire.GameFacts} game */
  function card(game) {
    const { name, min_seats: fewest, max_seats: most } = game;
    const seats = h("span", { class: "badge" }, fewest < most && `${fewest}–`, most, most > 1 ? " players" : " player");
    const node = h(
      "article",
      { class: "panel game-card", "aria-label": titleOf(name) },
      cover(name),
      h("h2", null, titleOf(name), seats),
      h("p", { class: "muted" }, filesOf(name)?.summary ?? "A game of this server's own.", " ", rulesLink(name)),
    );
    slots.push(fillSlot("gameCard", node, app, game));
    return node;
  }

  const lists = h("div", { class: "columns" });
  /** @param {string} title */
  const list = (title) => lists.appendChild(panel(title)).appendChild(h("div"));
  if (hasSlot("ownMatches")) slots.push(fillSlot("ownMatches", lists, app));
  else {
    showOwn(list("In progress"), app, "running", "You have no match in progress.");
    showOwn(list("Past matches"), app, "finished", "Your finished matches will be here.");
  }
  showLive(list("Watch live"), app);
  slots.push(fillSlot("lobby", lists, app));

  // Games that bring a cover come first.
  const place = (/** @type {Wire.GameFacts} */ { name }) => (filesOf(name)?.cover ? 0 : 1);
  render(
    root,
    h("header", { class: "hero" }, h("h1", null, SITE.tagline)),
    h("div", { class: "game-cards" }, games.toSorted((a, b) => place(a) - place(b)).map(card)),
    lists,
  );
  return () => slots.forEach((slot) => slot.stop());
}

/** @param {HTMLElement} root @param {App} app @param {"running" | "finished"} status @param {string} ifNone */
async function showOwn(root, { client, actor }, status, ifNone) {
  /** @type {Wire.MatchPage} */
  const { matches } = await client.get("/v1/matches", { status, player: actor, limit: LISTED });
  const nameOf = await namesOf(
    client,
    matches.flatMap(({ seats }) => seats),
  );
  const entries = matches.map(({ stream, game, seats, voided }) => {
    const others = seats.filter((seat) => seat !== actor).map(namesAt({ game, seats }, nameOf));
    const [badge, tone] = status === "running" ? ["Resume", "gold"] : [voided ? "Voided" : "Finished"];
    return matchEntry(stream, game, others.length ? `against ${others.join(", ")}` : "", badge, tone);
  });
  showMatches(root, entries, ifNone);
}

/** @param {HTMLElement} root @param {App} app */
async function showLive(root, { client, actor }) {
  /** @type {Wire.MatchPage} */
  const { matches } = await client.get("/v1/matches", { status: "running", limit: 2 * LISTED });
  const others = matches.filter(({ seats }) => !seats.includes(actor)).slice(0, LISTED);
  const nameOf = await namesOf(
    client,
    others.flatMap(({ seats }) => seats),
  );
  const entries = others.map(({ stream, game, seats }) => matchEntry(stream, game, seats.map(namesAt({ game, seats }, nameOf)).join(" v "), "Watch"));
  showMatches(root, entries, "No rated match is being played. You can watch any other match by its link.");
}
