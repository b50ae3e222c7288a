// An army that hasn't been sent yet. The template says what may be picked, and for how much.

/** @import { MoveTemplate } from "../../wire.js" */
/** @import { Content, Squad, Unit } from "./types.js" */

export class Draft {
  /** @type {Squad[]} */
  squads = [];
  #keys = 0;

  /** @param {MoveTemplate} template @param {string[]} kinds Those that it begins with, as far as they fit. */
  constructor(template, kinds) {
    this.template = template;
    for (const kind of kinds) if (this.affordable.includes(kind)) this.add(kind, 1);
  }

  get kinds() {
    return this.squads.flatMap(({ kind, count }) => /** @type {string[]} */ (Array(count).fill(kind)));
  }

  get size() {
    return this.squads.reduce((size, { count }) => size + count, 0);
  }

  get left() {
    return this.squads.reduce((left, { kind, count }) => left - count * this.cost(kind), this.template.budget ?? 0);
  }

  get command() {
    return { ...this.template.command, [this.template.field]: this.kinds };
  }

  /** The kinds of which one more fits. @returns {string[]} */
  get affordable() {
    return this.template.options.map(({ value }) => value).filter((kind) => this.room(kind) > 0);
  }

  fillAtRandom() {
    for (let kinds; (kinds = this.affordable).length; ) this.add(kinds[Math.floor(Math.random() * kinds.length)], 1);
  }

  /** @param {string} kind */
  cost(kind) {
    return this.template.options.find((option) => option.value === kind)?.cost ?? 0;
  }

  /** How many more of a kind fit. @param {string} kind */
  room(kind) {
    return Math.min(Math.floor(this.left / this.cost(kind)), this.template.most - this.size);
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
