// Every installed game, the ways to play it, and the player's matches.

/** @import * as Wire from "../../client/types.js" */

import { h, render, useStylesheet } from "../../ui/dom.js";
import { panel } from "../forms.js";
import { BLURBS, cover } from "../lobby/covers.js";
import { showLive, showPast, showRunning } from "../lobby/lists.js";
import { askForMatch, MAX_SEATS, WAYS } from "../lobby/ways.js";
import { titleOf } from "../names.js";

await useStylesheet(new URL("../lobby/lobby.css", import.meta.url));

/** @type {import("../main.js").Page["mount"]} */
export async function mount(root, app) {
  /** @type {Wire.GameFacts[]} */
  const games = await app.client.get("/v1/games");
  const place = (/** @type {Wire.GameFacts} */ { name }) => [...Object.keys(BLURBS), name].indexOf(name);
  const [running, past, live] = [h("div"), h("div"), h("div")];

  /** @param {Wire.GameFacts} game */
  function card(game) {
    const [fewest, most] = [Math.max(game.min_seats, 2), Math.min(game.max_seats, MAX_SEATS)];
    const ways = /** @type {(keyof typeof WAYS)[]} */ (Object.keys(WAYS)).map((way) =>
      h("button", { class: "button", onclick: () => askForMatch(root, app, game, way) }, WAYS[way].label),
    );
    /** @param {MouseEvent} click The second of a double click would start a second match. */
    const onclick = (click) => click.detail < 2 && app.profile.ask({ type: "play_bot", game: game.name });
    return h(
      "article",
      { class: "panel game-card", "aria-label": titleOf(game.name) },
      cover(game.name),
      h(
        "h2",
        null,
        titleOf(game.name),
        fewest <= most && h("span", { class: "badge" }, fewest < most && `${fewest}–`, `${most} players`),
      ),
      h("p", { class: "muted" }, Object.hasOwn(BLURBS, game.name) ? BLURBS[game.name] : "A game of this server's own."),
      fewest <= most
        ? h("div", { class: "ways" }, h("button", { class: "button primary", onclick }, "Play against a bot"), ways)
        : h("p", null, `The lobby seats 2 to ${MAX_SEATS} players, and this game has no such table.`),
    );
  }

  render(
    root,
    h("header", { class: "hero" }, h("h1", null, "Choose your battle")),
    h("div", { class: "game-cards" }, games.toSorted((a, b) => place(a) - place(b)).map(card)),
    h(
      "div",
      { class: "columns" },
      panel("In progress", running),
      panel("Past matches", past),
      panel("Watch live", live),
    ),
  );
  const showOwn = () => Promise.all([showRunning(running, app), showPast(past, app)]);
  showOwn();
  showLive(live, app);
  return app.profile.listen((events) => events.some(({ type }) => type.startsWith("result_")) && showOwn());
}
