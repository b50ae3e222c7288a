// The steps around this one, and what this one did.

/** @import { Frame, Viewpoint } from "./frame.js" */
/** @import { Recording } from "./recording.js" */

import { h } from "../../ui/dom.js";
import { spans, words } from "../../ui/text.js";
import { badge, brief, foldedJson, message, number, traceHash, when } from "../parts.js";
import { differences } from "./diff.js";
import { commandAs } from "./frame.js";

const STEPS_LISTED = 7;
const MOST_LISTED = 100;

/** @param {Recording} recording @param {import("../../client/types.js").Record} record */
function reversal(recording, { version, undoes, redoes }) {
  if (undoes || redoes) return badge(undoes ? `undoes ${undoes}` : `redoes ${redoes}`, "gold");
  const last = recording.reversals.get(version)?.at(-1);
  return last && badge(`${last.undoes ? "undone" : "redone"} at ${last.version}`, last.undoes ? "bad" : "good");
}

/**
 * @param {Recording} recording @param {number} current @param {Viewpoint} viewpoint
 * @param {(actor: string) => string} nameOf @param {(version: number) => void} go
 */
export function nearbySteps(recording, current, viewpoint, nameOf, go) {
  const start = Math.max(Math.min(current - Math.ceil(STEPS_LISTED / 2), recording.records.length - STEPS_LISTED), 0);
  return recording.records.slice(start, start + STEPS_LISTED).map((record) => {
    const { version } = record;
    const type = words(commandAs(recording, record, viewpoint)?.type ?? "a command");
    const props = {
      "aria-current": version === current ? "step" : null,
      dataset: { key: `step-${version}` },
      onclick: () => go(version),
    };
    const name = h("span", { class: "muted" }, nameOf(record.actor));
    return h(
      "li",
      null,
      h(
        "button",
        props,
        h("span", null, version),
        h(recording.isUndone(version) ? "s" : "b", null, type),
        name,
        reversal(recording, record),
      ),
    );
  });
}

/** The first of many, and all of them folded. @template T @param {readonly T[]} items @param {(item: T) => Node} draw */
const capped = (items, draw) => [
  items.slice(0, MOST_LISTED).map(draw),
  items.length > MOST_LISTED && foldedJson(`${number(items.length - MOST_LISTED)} more`, items.slice(MOST_LISTED)),
];

/** @param {import("./diff.js").Difference} difference */
function change({ path, before, after }) {
  return h(
    "p",
    { class: "replay-change" },
    h("code", null, path),
    before !== undefined && h("del", null, brief(before, 44)),
    before === undefined ? " added " : after === undefined ? " removed" : " → ",
    after !== undefined && h("ins", null, brief(after, 44)),
  );
}

/**
 * @param {Frame} frame @param {Viewpoint} viewpoint @param {(actor: string) => string} nameOf
 * @param {(text: string) => string} named Puts names in place of seats.
 */
export function stepDetails({ record, command, events, narration = [], before, after }, viewpoint, nameOf, named) {
  const inWords = (/** @type {string} */ text) => named(text).replace(/\boperator\.[0-9a-f]{16}\b/g, (actor) => nameOf(actor));
  const changes = [...differences(before, after)];
  const subject = viewpoint === "all" ? "State" : "View";
  /** @param {string} title @param {import("../../ui/dom.js").Child[]} children */
  const part = (title, ...children) =>
    h("section", { "aria-label": title }, h("h3", null, title), h("div", { class: "replay-part", tabindex: 0 }, children));
  const none = h("p", { class: "muted" }, "None.");
  const trace = h("a", { href: traceHash(`${record.stream}@${record.version}`), dataset: { key: "trace" } }, "trace");
  return [
    part(
      "Command",
      command ? message(command) : h("p", { class: "muted" }, "Only its sender sees a command."),
      h("p", { class: "muted" }, `${nameOf(record.actor)}, ${when(record.at)} · `, trace),
    ),
    part(`${subject} change`, changes.length ? capped(changes, change) : none),
    part("Events", events.length ? capped(events, message) : none.cloneNode(true)),
    narration?.length
      ? part(
          "In words",
          capped(narration, (sentence) => h("p", { class: "replay-told" }, spans(sentence.map(([text, style]) => [inWords(text), style])))),
        )
      : null,
    foldedJson(`The whole ${subject.toLowerCase()}`, after),
  ];
}
