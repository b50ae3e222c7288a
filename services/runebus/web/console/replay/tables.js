// The game's own view, mounted read-only once for each table of a frame.

/** @import * as Wire from "../../client/types.js" */
/** @import { GameModule, GameView, Table } from "../../ui/games.js" */

import { h, render } from "../../ui/dom.js";
import { failure } from "../parts.js";

export class Tables {
  element = h("div", { class: "replay-tables" });
  /** By seat. @type {Map<number | null, {element: HTMLElement, view: GameView, isBusy: boolean}>} */
  #mounted = new Map();
  #mount;
  #caption;

  /** @param {GameModule} game @param {Table} table */
  constructor(game, table) {
    this.#mount = (/** @type {HTMLElement} */ root) => game.mount(root, table);
    this.#caption = (/** @type {number | null} */ seat) =>
      seat === null ? "Open to all" : `Seat ${seat}: ${table.nameOfSeat(seat)}`;
  }

  /** @param {Wire.Update[]} updates */
  show(updates) {
    const seats = updates.map((update) => update.match?.seat ?? null);
    // A scrubber can't wait for an animation, and a view expects to be waited for, so a busy one is replaced.
    for (const [seat, { view, isBusy }] of this.#mounted) {
      if (seats.includes(seat) && !isBusy) continue;
      view.destroy();
      this.#mounted.delete(seat);
    }
    const tables = seats.map((seat) => this.#mounted.get(seat) ?? this.#open(seat));
    const elements = tables.map((table) => table.element);
    const { children } = this.element;
    if (children.length !== elements.length || elements.some((each, place) => each !== children[place])) {
      render(this.element, elements);
    }
    tables.forEach(async (table, place) => {
      table.isBusy = true;
      try {
        await table.view.show(updates[place]);
        table.isBusy = false;
      } catch (error) {
        table.element.append(failure(error));
      }
    });
  }

  /** @param {number | null} seat */
  #open(seat) {
    const root = h("div");
    const element = h(
      "section",
      { "aria-label": this.#caption(seat) },
      h("p", { class: "replay-caption" }, this.#caption(seat)),
      root,
    );
    const table = { element, view: this.#mount(root), isBusy: false };
    this.#mounted.set(seat, table);
    return table;
  }
}
