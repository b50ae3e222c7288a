// Raising an army: the template says what may be picked, and for how much.

/** @import { MoveTemplate } from "../../wire.js" */
/** @import { Content, Squad, Unit, UnitType } from "./types.js" */

import { h } from "../../helpers.js";
import { figure } from "./art.js";

/** An army that hasn't been sent yet. */
export class Draft {
  /** @type {Squad[]} */
  squads = [];
  #keys = 0;

  /** @param {MoveTemplate} template */
  constructor(template) {
    this.template = template;
  }

  get kinds() {
    return this.squads.flatMap(({ kind, count }) => /** @type {string[]} */ (Array(count).fill(kind)));
  }

  get left() {
    return this.squads.reduce((left, { kind, count }) => left - count * this.cost(kind), this.template.budget ?? 0);
  }

  get command() {
    return { ...this.template.command, [this.template.field]: this.kinds };
  }

  /** @param {string} kind */
  cost(kind) {
    return this.template.options.find((option) => option.value === kind)?.cost ?? 0;
  }

  /** How many more of a kind fit. @param {string} kind */
  room(kind) {
    return Math.min(Math.floor(this.left / this.cost(kind)), this.template.most - this.kinds.length);
  }

  /** @param {string} kind @param {number} count */
  add(kind, count) {
    if (this.squads.at(-1)?.kind !== kind) this.squads.push({ key: ++this.#keys, kind, count: 0 });
    const last = this.squads[this.squads.length - 1];
    this.resize(last, last.count + count);
  }

  /** To as near `count` as fits. @param {Squad} squad @param {number} count */
  resize(squad, count) {
    squad.count = Math.min(count, squad.count + this.room(squad.kind));
    this.squads = this.squads.filter((each) => each.count > 0);
  }

  /** @param {Squad} squad @param {number} by */
  move(squad, by) {
    const from = this.squads.indexOf(squad);
    this.squads.splice(from + by, 0, ...this.squads.splice(from, 1));
  }

  /** @param {Content} content @param {number} seat @returns {Unit[]} */
  units(content, seat) {
    return this.kinds.map((kind, place) => {
      const type = content.units[kind];
      return { ...type, id: `${"AB"[seat]}${place + 1}`, kind, max_hp: type.hp, ups: [] };
    });
  }
}

/** @param {UnitType} type */
function talent({ special, wears_ups }) {
  if (!special) return wears_ups ? "Wears the ups that a neighbour brings" : "Has no special";
  const does = {
    equip: "equips a knight beside it",
    shoot: `shoots with an attack of ${special.attack}`,
    heal: `heals a neighbour by ${special.hp}`,
    clone: "clones a neighbour",
  };
  return `${special.chance}%: ${does[special.type]}`;
}

/**
 * A button that keeps the focus when it can no longer be used.
 * @param {string} text @param {string} key @param {boolean} isOpen @param {() => void} act
 * @param {{label?: string, primary?: boolean}} [more]
 */
export function button(text, key, isOpen, act, { label = text, primary = false } = {}) {
  const props = { type: "button", "aria-label": label, "aria-disabled": String(!isOpen), dataset: { key } };
  return h("button", { ...props, class: primary ? "button primary" : "button", onclick: () => isOpen && act() }, text);
}

/** The kinds on offer. @param {Draft} draft @param {Content} content @param {() => void} changed */
export function barracks(draft, content, changed) {
  const cards = draft.template.options.map(({ value: kind, cost }) => {
    const type = content.units[kind];
    const room = draft.room(kind);
    /** @param {string} text @param {string} label @param {number} count */
    const add = (text, label, count) =>
      button(text, `add-${kind}-${text}`, count > 0 && count <= room, () => (draft.add(kind, count), changed()), {
        label,
      });
    const stats = Object.entries({ HP: type.hp, Attack: type.attack, Defence: type.defence });
    return h(
      "li",
      { class: room ? "army-card" : "army-card army-dear" },
      h("span", { class: "army-cost" }, h("span", { class: "visually-hidden" }, "Costs "), String(cost)),
      figure(kind),
      h("h4", {}, type.name),
      h("dl", {}, ...stats.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, String(value))))),
      h("p", {}, talent(type)),
      h(
        "div",
        { class: "army-buttons" },
        add("+1", `Add 1 ${type.name}`, 1),
        add("+5", `Add 5 ${type.name}`, 5),
        add("Fill", `Fill with ${type.name}`, room),
      ),
    );
  });
  return h("ul", { class: "army-barracks", "aria-label": "Units to recruit" }, ...cards);
}

/** The draft, front first. @param {Draft} draft @param {Content} content @param {() => void} changed */
export function marchingOrder(draft, content, changed) {
  const rows = draft.squads.map((squad, index) => {
    const { name } = content.units[squad.kind];
    /** @param {string} text @param {string} label @param {boolean} isOpen @param {() => void} act */
    const edit = (text, label, isOpen, act) =>
      button(text, `squad-${squad.key}-${text}`, isOpen, () => (act(), changed()), { label });
    return h(
      "li",
      {},
      figure(squad.kind),
      h("span", {}, `${squad.count} × ${name}`),
      edit("−", `One ${name} fewer`, true, () => draft.resize(squad, squad.count - 1)),
      edit("+", `One ${name} more`, draft.room(squad.kind) > 0, () => draft.resize(squad, squad.count + 1)),
      edit("←", `Move ${name} forward`, index > 0, () => draft.move(squad, -1)),
      edit("→", `Move ${name} back`, index < draft.squads.length - 1, () => draft.move(squad, 1)),
      edit("×", `Dismiss ${name}`, true, () => draft.resize(squad, 0)),
    );
  });
  return h("ol", { class: "army-order", "aria-label": "Marching order, front first" }, ...rows);
}
