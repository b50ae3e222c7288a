// One update, arranged for drawing. It looks things up, and decides nothing.

/** @import * as Wire from "../../wire.js" */

import { words } from "../../helpers.js";

/** @typedef {[number, number]} Cell */
/**
 * @typedef {object} Unit
 * @property {string} id
 * @property {string} type
 * @property {number} seat
 * @property {number} hp
 * @property {Cell} at
 * @property {boolean} moved
 * @property {boolean} attacked
 * @property {boolean} stunned
 * @property {number} revivals
 * @property {{name: string, stat: string, amount: number, last_turn: number}[]} modifiers
 */
/** @typedef {{damage: number, hp_after: number, rises_with?: number, steps: {name: string, amount: number}[]}} Forecast */

export const sameCell = (/** @type {Cell} */ a, /** @type {Cell} */ b) => a[0] === b[0] && a[1] === b[1];

export class Scene {
  /** @param {Wire.Update} update @param {any} content @param {boolean} readOnly */
  constructor({ view, match, moves, previews, version }, content, readOnly) {
    this.content = content;
    this.version = version;
    /** @type {{board: string[], factions: string[], active_seat: number, round: number, turn: number, round_limit: number, eliminated: number[][]}} */
    this.state = view;
    this.seat = match?.seat ?? null;
    this.isOver = !!match?.finished;
    this.moves = readOnly ? [] : (moves ?? []);
    this.previews = previews ?? [];
    /** The living. @type {Unit[]} */
    this.units = Object.entries(view.units).flatMap(([id, unit]) => (unit.hp ? [{ id, ...unit }] : []));
  }

  get mayEndTurn() {
    return this.moves.some(({ type }) => type === "end_turn");
  }

  get isOut() {
    return this.state.eliminated.flat().some((seat) => seat === this.seat);
  }

  /** What choosing `cell` would ask of unit `id`, legal or not. @param {string} id @param {Cell} cell */
  attempt(id, cell) {
    const other = this.unitAt(cell);
    return other && other.id !== id ? { type: "attack", unit: id, target: other.id } : { type: "move", unit: id, to: cell };
  }

  /** @param {string | undefined} id */
  unit(id) {
    return this.units.find((unit) => unit.id === id);
  }

  /** @param {Cell} cell */
  unitAt(cell) {
    return this.units.find((unit) => sameCell(unit.at, cell));
  }

  /** @param {Unit} unit */
  isReady(unit) {
    return this.moves.some((move) => move.unit === unit.id);
  }

  /** The legal move or attack of unit `id` onto `cell`, if any. @param {string | undefined} id @param {Cell} cell */
  moveOnto(id, cell) {
    const target = this.unitAt(cell)?.id;
    return this.moves.find(
      (move) => id && move.unit === id && (move.to ? sameCell(move.to, cell) : move.target === target),
    );
  }

  /** @param {Record<string, any>} attack @returns {Forecast | undefined} */
  forecast({ unit, target }) {
    return this.previews.find(({ move }) => move.unit === unit && move.target === target)?.outcome;
  }

  /** @param {Cell} cell */
  terrainAt([x, y]) {
    return (
      Object.keys(this.content.terrain).find((name) => this.content.terrain[name].letter === this.state.board[y][x]) ??
      ""
    );
  }

  /** @param {Unit} unit */
  factionOf(unit) {
    return this.state.factions[unit.seat];
  }

  /** @param {Unit} unit @returns {number} */
  fullHp(unit) {
    return this.content.units[unit.type].hp;
  }

  /** @param {Unit} unit */
  nameOf(unit) {
    return `${words(unit.type)} ${unit.id}`;
  }
}
