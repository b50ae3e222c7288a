// The view of a game that has none of its own: its text, its legal moves and its templates.

/** @import * as Wire from "../client/types.js" */

import { h, render, useStylesheet } from "./dom.js";
import { explain } from "./explain.js";
import { spans, words } from "./text.js";

await useStylesheet(new URL("generic.css", import.meta.url));

export const needsText = true;

// The page around the view has buttons for these.
const PAGES_OWN = ["undo", "redo", "resign"];

/** @type {import("./games.js").GameModule["mount"]} */
export function mount(root, table) {
  const drawing = h("pre", { class: "panel generic-text", tabindex: 0, role: "group", "aria-label": "The table" });
  const offers = h("div", { class: "generic-offers" });
  const prompt = h("p", { class: "generic-prompt", role: "status" });
  let offered = "";
  render(root, prompt, drawing, offers);

  /** @param {string} type @param {NonNullable<Wire.Update["moves"]>} moves @param {Wire.MovePreview[]} previews */
  function moveGroup(type, moves, previews) {
    const outcomes = new Map(previews.map(({ move, outcome }) => [JSON.stringify(move), outcome]));
    const buttons = moves.map((move) => {
      const props = { class: "button", dataset: { key: JSON.stringify(move) }, onclick: () => table.send(move) };
      const outcome = outcomes.get(props.dataset.key);
      const forecast = outcome !== undefined && h("small", { class: "muted" }, shown(outcome));
      const caution = table.cautionFor(move);
      const button = h("button", props, details(move) || words(type), forecast, caution && h("span", { class: "badge bad" }, "Loses"));
      return caution ? explain(button, caution) : button;
    });
    const title = moves.some(details) && h("legend", null, words(type));
    return h("fieldset", { class: "panel" }, title, h("div", { class: "generic-moves" }, buttons));
  }

  return {
    show({ text, match, moves, templates, previews, cautions, waiting = [] }) {
      render(drawing, spans((text ?? []).map(([part, style]) => [table.named(part), style])));
      const others = waiting?.map(table.nameOfSeat).join(", ");
      render(prompt, waiting?.some((seat) => seat === match?.seat) ? "Your move." : others && `Waiting for ${others}.`);
      // Another seat's move mustn't clear a form that is half filled in.
      const before = offered;
      offered = JSON.stringify([moves, templates, previews, cautions]);
      if (table.readOnly || offered === before) return;
      const types = [...new Set(moves?.map((move) => move.type))].filter((type) => !PAGES_OWN.includes(type));
      render(
        offers,
        templates?.map((template) => templateForm(template, table)),
        types.map((type) => moveGroup(type, moves?.filter((move) => move.type === type) ?? [], previews ?? [])),
      );
    },
    hint(move) {
      for (const each of offers.querySelectorAll("button")) each.classList.toggle("hinted", each.dataset.key === JSON.stringify(move));
    },
    destroy: () => render(root),
  };
}

const shown = (/** @type {unknown} */ value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {Record<string, unknown>} command */
function details({ type, ...fields }) {
  return Object.entries(fields)
    .map(([name, value]) => `${words(name)} ${shown(value)}`)
    .join(", ");
}

/** @param {Wire.MoveTemplate} template @param {import("./games.js").Table} table */
function templateForm(template, { send, whyNot, draft }) {
  const { command, field, options, fewest, most, budget } = template;
  /** In the order picked, which may matter to the game. @type {Wire.MoveOption[]} */
  const picked = (draft.recall(template) ?? []).map((/** @type {number} */ place) => options[place]);
  const moveWith = (/** @type {Wire.MoveOption[]} */ picks) => ({ ...command, [field]: picks.map((option) => option.value) });
  const form = h("fieldset", { class: "panel" });
  const { [field]: _, ...fixed } = command;

  /** @param {() => unknown} change */
  function edit(change) {
    change();
    draft.keep(template, picked.map((option) => options.indexOf(option)));
    draw();
  }

  function draw() {
    const spent = picked.reduce((sum, option) => sum + option.cost, 0);
    const fits = (/** @type {Wire.MoveOption} */ { cost, group }) =>
      picked.length < most &&
      spent + cost <= (budget ?? Infinity) &&
      (group === null || picked.every((other) => other.group !== group));
    /** @param {string} key @param {string} label @param {() => unknown} change */
    const button = (key, label, change) =>
      h("button", { class: "button", dataset: { key }, "data-repeats": key.startsWith("add-"), onclick: () => edit(change) }, label);
    /** @param {string} key @param {string} label @param {Wire.MoveOption[]} picks */
    const refused = (key, label, picks) =>
      explain(h("button", { class: "button", dataset: { key }, "aria-disabled": true }, label), () => whyNot(moveWith(picks)));
    const priced = (/** @type {Wire.MoveOption} */ { label, cost }) => (cost ? `${label} (${cost})` : label);
    const submit = async () => (await send(moveWith(picked))).error || draft.clear();
    render(
      form,
      h("legend", null, words(command.type), " ", details(fixed)),
      h(
        "div",
        { class: "generic-moves" },
        options.map((option, i) =>
          fits(option)
            ? button(`add-${i}`, priced(option), () => picked.push(option))
            : refused(`add-${i}`, priced(option), [...picked, option]),
        ),
      ),
      h(
        "p",
        { class: "muted", role: "status" },
        `${picked.length} picked, of ${fewest === most ? most : `${fewest} to ${most}`}.`,
        budget !== null && ` ${spent} of ${budget} spent.`,
      ),
      h(
        "div",
        { class: "generic-moves" },
        picked.map((option, i) => button(`drop-${i}`, `Remove ${option.label}`, () => picked.splice(i, 1))),
        picked.length < fewest
          ? refused("send", words(command.type), picked)
          : h("button", { class: "button primary", dataset: { key: "send" }, onclick: submit }, words(command.type)),
      ),
    );
  }
  draw();
  return form;
}
