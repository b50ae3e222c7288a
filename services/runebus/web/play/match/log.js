// The match in words.

/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { spans } from "../../ui/text.js";

const MAX_LINES = 300;

/** @param {(text: string) => string} named */
export function narrationLog(named) {
  const node = h("div", { class: "match-log", role: "log", tabindex: 0, "aria-label": "Chronicle" });

  /** The last sentence of a match has only the reason's name. The page has better words for it. @param {Wire.Update} update */
  const sentencesOf = ({ narration, events }) =>
    (narration ?? []).slice(0, events.at(-1)?.type === "match_finished" ? -1 : undefined);
  /** @param {ReturnType<typeof sentencesOf>[number]} sentence */
  const line = (sentence) => h("p", null, spans(sentence.map(([text, style]) => [named(text), style])));

  /** @param {HTMLElement[]} lines */
  function append(lines) {
    const isAtEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 40;
    node.append(...lines);
    while (node.childElementCount > MAX_LINES) node.firstElementChild?.remove();
    if (isAtEnd) node.scrollTop = node.scrollHeight;
  }

  return {
    node,
    linesOf: (/** @type {Wire.Update} */ update) => sentencesOf(update).slice(-MAX_LINES).map(line),
    add: (/** @type {readonly Wire.Update[]} */ updates) => append(updates.flatMap(sentencesOf).slice(-MAX_LINES).map(line)),
    /** @param {string} verdict */
    end: (verdict) => append([h("p", { class: "ink-bold" }, verdict)]),
  };
}
