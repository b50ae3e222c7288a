// Lists of matches, as the lobby shows them.

import { h, render } from "./dom.js";
import { titleOf } from "./games.js";

/** @param {string} stream @param {string} game @param {string} detail @param {string} badge @param {string} [tone] */
export function matchEntry(stream, game, detail, badge, tone) {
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
export function showMatches(root, entries, ifNone, more) {
  render(root, entries.length ? h("ul", { class: "match-list" }, entries) : h("p", { class: "muted" }, ifNone), more);
}
