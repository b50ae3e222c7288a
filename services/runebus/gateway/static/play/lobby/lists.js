// The lobby's lists of matches: the player's running and past ones, and others' to watch.

/** @import * as Wire from "../../client/types.js" */

import { h, render } from "../../ui/dom.js";
import { signed, words } from "../../ui/text.js";
import { namesOf, titleOf } from "../names.js";

const PAGE = 8;
const TONES = { win: "good", loss: "bad", draw: "", aborted: "", no_contest: "" };

/** @param {string} stream @param {string} game @param {string} detail @param {string} badge @param {string} [tone] */
function entry(stream, game, detail, badge, tone) {
  return h(
    "li",
    null,
    h(
      "a",
      { href: `#/match/${stream}`, dataset: { key: stream } },
      h("span", null, h("strong", null, titleOf(game)), h("small", { class: "muted" }, detail)),
      h("span", { class: ["badge", tone] }, badge),
    ),
  );
}

/** @param {HTMLElement} root @param {HTMLElement[]} entries @param {string} ifNone @param {HTMLElement | false} [more] */
function fill(root, entries, ifNone, more) {
  render(root, entries.length ? h("ul", { class: "match-list" }, entries) : h("p", { class: "muted" }, ifNone), more);
}

/** @param {HTMLElement} root @param {import("../main.js").App} app */
export async function showRunning(root, { client, actor, profile }) {
  const playing = profile.view.playing.toReversed();
  const nameOf = await namesOf(
    client,
    playing.flatMap((each) => each.seats),
  );
  const entries = playing.map(({ match, terms, seats }) => {
    const others = seats.filter((seat) => seat !== actor).map(nameOf);
    return entry(match, terms.game, `against ${others.join(", ")}`, "Resume", "gold");
  });
  fill(root, entries, "You have no match in progress.");
}

/** @param {HTMLElement} root @param {import("../main.js").App} app @param {HTMLElement[]} [shown] @param {number} [before] */
export async function showPast(root, app, shown = [], before) {
  /** @type {Wire.History} */
  const { matches, next } = await app.client.get("/v1/history", { limit: PAGE, before });
  const nameOf = await namesOf(
    app.client,
    matches.flatMap(({ result }) => result.seats),
  );
  const entries = matches.map(({ at, voided, result }) => {
    const facts = [
      `against ${result.seats
        .filter((seat) => seat !== app.actor)
        .map(nameOf)
        .join(", ")}`,
      new Date(at).toLocaleDateString(undefined, { day: "numeric", month: "short" }),
      !voided && result.trophies_change && `${signed(result.trophies_change)} trophies`,
      !voided && result.runes && `${signed(result.runes)} runes`,
    ];
    const [badge, tone] = voided ? ["Voided", ""] : [words(result.outcome), TONES[result.outcome]];
    return entry(result.match, result.game, facts.filter(Boolean).join(" · "), badge, tone);
  });
  const all = [...shown, ...entries];
  const onclick = () => showPast(root, app, all, next ?? undefined);
  const more = next !== null && h("button", { class: "button", dataset: { key: "more" }, onclick }, "Show more");
  fill(root, all, "Your finished matches will be here.", more);
}

/** @param {HTMLElement} root @param {import("../main.js").App} app */
export async function showLive(root, { client, actor }) {
  /** @type {Wire.MatchPage} */
  const { matches } = await client.get("/v1/matches", { status: "running", limit: 2 * PAGE });
  const others = matches.filter(({ seats }) => !seats.includes(actor)).slice(0, PAGE);
  const nameOf = await namesOf(
    client,
    others.flatMap(({ seats }) => seats),
  );
  const entries = others.map(({ stream, game, seats }) => entry(stream, game, seats.map(nameOf).join(" v "), "Watch"));
  fill(root, entries, "No ladder match is being played. You can watch any other match by its link.");
}
