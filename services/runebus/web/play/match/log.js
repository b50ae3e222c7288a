// The match in words.

/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { spans, words } from "../../ui/text.js";

const MAX_LINES = 300;

/** A game with no `describe` has `bid_made seat=0 number=3`, which becomes "Bid made: seat 0, number 3". @param {string} text */
function inWords(text) {
  const [isBare, undone = "", type, fields] = /^(Undone: )?([a-z][a-z0-9_]*)((?: \w+=\S+)+)$/.exec(text) ?? [];
  if (!isBare) return text;
  const told = fields.split(" ").filter((field) => field && !/=(null|false)$/.test(field));
  const phrases = told.map((field) => field.replace(/=true$/, "").replace(/[=_]/g, " "));
  return `${undone}${words(type)}${phrases.length ? ": " : ""}${phrases.join(", ")}`;
}

/** @param {(text: string) => string} named */
export function narrationLog(named) {
  const node = h("div", { class: "match-log", role: "log", tabindex: 0, "aria-label": "Chronicle" });

  /** The last sentence of a match has only the reason's name. The page has better words for it. @param {Wire.Update} update */
  const sentencesOf = ({ narration, events }) =>
    (narration ?? []).slice(0, events.at(-1)?.type === "match_finished" ? -1 : undefined);
  /** @param {ReturnType<typeof sentencesOf>[number]} sentence */
  const line = (sentence) => h("p", null, spans(sentence.map(([text, style]) => [named(inWords(text)), style])));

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
