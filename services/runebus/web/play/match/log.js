// The match in words.

import { h } from "../../ui/dom.js";
import { spans } from "../../ui/text.js";

const MAX_LINES = 300;

/** @param {readonly string[]} seats @param {(actor: string) => string} nameOf */
export function narrationLog(seats, nameOf) {
  const node = h("div", { class: "match-log", role: "log", tabindex: 0, "aria-label": "Chronicle" });
  // The server says an actor, or "seat 0". One pass replaces both, so that no name is searched in its turn.
  const actors = seats
    .map((actor) => actor.replace(/\W/g, "\\$&"))
    .sort()
    .reverse();
  const mentions = new RegExp(`${actors.join("|")}|\\b[Ss]eat (\\d+)\\b`, "g");
  /** @param {string} mention @param {string | undefined} seat */
  const named = (mention, seat) => nameOf(seats[Number(seat)] ?? mention);
  return {
    node,
    /** @param {readonly import("../../client/types.js").Update[]} updates */
    add(updates) {
      const isAtEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 40;
      for (const sentence of updates.flatMap(({ narration }) => narration ?? []).slice(-MAX_LINES)) {
        node.append(h("p", null, spans(sentence.map(([text, style]) => [text.replace(mentions, named), style]))));
      }
      while (node.childElementCount > MAX_LINES) node.firstElementChild?.remove();
      if (isAtEnd) node.scrollTop = node.scrollHeight;
    },
  };
}
