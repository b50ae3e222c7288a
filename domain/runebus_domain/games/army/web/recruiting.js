// Raising an army: the kinds on offer, the marching order and the budget.

/** @import { Table } from "../../helpers.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Content } from "./types.js" */

import { askFirst, explain, h, number } from "../../helpers.js";
import { figure } from "./art.js";
import { statsOf, talent, talentTip } from "./tips.js";

/**
 * A button that keeps the focus when it can no longer be used, and says what it does or why it can't.
 * @param {string} text @param {string} key @param {boolean} isOpen @param {() => unknown} act
 * @param {{label?: string, primary?: boolean, repeats?: boolean, tip?: string, whyNot?: () => string | Promise<string | null>}} more
 */
export function button(text, key, isOpen, act, { label = text, primary, repeats, tip = label, whyNot }) {
  const props = { type: "button", "aria-label": label, "aria-disabled": String(!isOpen), "data-repeats": repeats, dataset: { key } };
  const element = h("button", { ...props, class: ["button", primary && "primary"], onclick: () => isOpen && act() }, text);
  return explain(element, isOpen ? tip : whyNot);
}

/** @param {Draft} draft @param {Table} table @param {() => void} changed */
export function recruiting(draft, table, changed) {
  /** @param {string} kind @param {number} count */
  const whyNoRoom = (kind, count) => table.whyNot({ ...draft.command, units: [...draft.kinds, ...Array(count).fill(kind)] });
  return [barracks(draft, table.content, changed, whyNoRoom), marchingOrder(draft, table.content, changed, whyNoRoom), purse(draft, table, changed)];
}

/** @typedef {(kind: string, count: number) => Promise<string | null>} WhyNoRoom */

/** The kinds on offer. @param {Draft} draft @param {Content} content @param {() => void} changed @param {WhyNoRoom} whyNoRoom */
function barracks(draft, content, changed, whyNoRoom) {
  const cards = draft.template.options.map(({ value: kind, cost }) => {
    const type = content.units[kind];
    const room = draft.room(kind);
    /** @param {string} text @param {string} label @param {number} count */
    const add = (text, label, count) =>
      button(text, `add-${kind}-${text}`, count <= room, () => (draft.add(kind, count), changed()), {
        label,
        repeats: true,
        tip: `Add ${count} ${type.name} to the back of your army, for ${number(count * (cost ?? 0))}.`,
        whyNot: () => whyNoRoom(kind, count),
      });
    const stats = statsOf(type, content).map(([name, value, tip]) => explain(h("div", {}, h("dt", {}, name), h("dd", {}, String(value))), tip));
    const price = h("span", { class: "army-cost" }, h("span", { class: "visually-hidden" }, "Costs "), String(cost));
    return h(
      "li",
      { class: ["army-card", !room && "army-dear"] },
      explain(price, `Each ${type.name} takes ${cost} of your budget.`),
      figure(kind),
      h("h4", {}, type.name),
      h("dl", {}, ...stats),
      explain(h("p", {}, talent(type)), talentTip(type)),
      h(
        "div",
        { class: "army-buttons" },
        add("+1", `Add 1 ${type.name}`, 1),
        add("+5", `Add 5 ${type.name}`, 5),
        add("Fill", `Fill with ${type.name}`, Math.max(room, 1)),
      ),
    );
  });
  return h("ul", { class: "army-barracks", "aria-label": "Units to recruit" }, ...cards);
}

/** The draft, front first. @param {Draft} draft @param {Content} content @param {() => void} changed @param {WhyNoRoom} whyNoRoom */
function marchingOrder(draft, content, changed, whyNoRoom) {
  const rows = draft.squads.map((squad, index) => {
    const { name } = content.units[squad.kind];
    /** @param {string} text @param {string} label @param {() => void} act @param {(() => string | Promise<string | null>) | false} [whyNot] */
    const edit = (text, label, act, whyNot) =>
      button(text, `squad-${squad.key}-${text}`, !whyNot, () => (act(), changed()), { label, repeats: text !== "×", whyNot: whyNot || undefined });
    const isLast = index === draft.squads.length - 1;
    return h(
      "li",
      {},
      figure(squad.kind),
      h("span", {}, `${squad.count} × ${name}`),
      edit("−", `One ${name} fewer`, () => draft.resize(squad, squad.count - 1)),
      edit("+", `One ${name} more`, () => draft.resize(squad, squad.count + 1), !draft.room(squad.kind) && (() => whyNoRoom(squad.kind, 1))),
      edit("←", `Move ${name} forward`, () => draft.move(squad, -1), !index && (() => "They are at the front already.")),
      edit("→", `Move ${name} back`, () => draft.move(squad, 1), isLast && (() => "They are at the back already.")),
      edit("×", `Dismiss ${name}`, () => draft.resize(squad, 0)),
    );
  });
  return h("ol", { class: "army-order", "aria-label": "Marching order, front first" }, ...rows);
}

/** The budget, and what acts on the whole army. @param {Draft} draft @param {Table} table @param {() => void} changed */
function purse(draft, table, changed) {
  const { fewest, budget } = draft.template;
  const hasRoom = draft.affordable.length > 0;

  async function clear() {
    if (!(await askFirst("Dismiss the whole army?", "You will begin again with your whole budget.", "Dismiss"))) return;
    draft.squads = [];
    changed();
  }

  async function march() {
    const unspent = `You can still spend ${number(draft.left)}, and can't recruit once the battle has begun.`;
    if (!hasRoom || (await askFirst("Go to battle with a smaller army?", unspent, "To battle"))) table.send(draft.command);
  }

  const left = h("label", {}, h("b", {}, `${number(draft.left)} of ${number(budget ?? 0)} left`), h("meter", { max: budget, value: draft.left }));
  return h(
    "div",
    { class: "army-purse army-bar" },
    explain(left, "Your budget. Both armies have the same, and what you don't spend is lost."),
    button("Clear", "clear", draft.size > 0, clear, { tip: "Dismiss every unit.", whyNot: () => "You have recruited nobody yet." }),
    button(draft.size ? "Fill at random" : "Random army", "recruit", hasRoom, () => (draft.fillAtRandom(), changed()), {
      tip: "Spend what is left on random units, behind those that you have chosen.",
      whyNot: () => "There is no room for another unit.",
    }),
    button("To battle", "muster", draft.size >= fewest, march, {
      primary: true,
      tip: "Send this army. It can't be changed afterwards.",
      whyNot: () => table.whyNot(draft.command),
    }),
  );
}
