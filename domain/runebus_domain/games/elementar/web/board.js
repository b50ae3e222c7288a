// The board: a grid of cells that takes the clicks and keys, under a layer of pieces that slide.

/** @import { Cell, Scene, Unit } from "./scene.js" */

import { explain, h, render, words } from "../../helpers.js";
import { ground, portrait } from "./art.js";

const SIZE = 10;
const RANGE = [...Array(SIZE).keys()];
/** @type {Record<string, Cell>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {{choose(cell: Cell): void, inspect(cell: Cell | null): void, tip(cell: Cell): Promise<string | null> | null}} listener */
export function createBoard({ choose, inspect, tip }) {
  const cells = RANGE.map((y) => RANGE.map((x) => createCell([x, y])));
  const pieces = h("div", { class: "ec-layer", "aria-hidden": true });
  const effects = h("div", { class: "ec-layer", "aria-hidden": true });
  /** @type {Map<string, HTMLElement>} */
  const pieceOf = new Map();
  const rows = cells.map((row) => h("div", { role: "row" }, row));
  const grid = h(
    "div",
    { class: "ec-grid", role: "grid", "aria-label": "Board", onmouseleave: () => inspect(null) },
    rows,
  );
  const ruler = (/** @type {string} */ side) =>
    h(
      "div",
      { class: ["ec-ruler", side], "aria-hidden": true },
      RANGE.map((i) => h("span", null, i)),
    );
  let tabStop = cells[0][0];
  tabStop.tabIndex = 0;

  /** @param {Cell} cell */
  function createCell(cell) {
    const [x, y] = cell;
    /** @param {KeyboardEvent} event */
    function onkeydown(event) {
      const step = ARROWS[event.key];
      if (step) cells[y + step[1]]?.[x + step[0]]?.focus();
      else if (event.key === "Enter" || event.key === " ") choose(cell);
      else return;
      event.preventDefault();
    }
    const listeners = {
      onkeydown,
      onclick: () => choose(cell),
      onmouseenter: () => inspect(cell),
      onfocus: () => (stopAt(cell), inspect(cell)),
    };
    const node = h("div", {
      role: "gridcell",
      tabindex: -1,
      dataset: { cell: `${x},${y}` },
      vars: { flip: (x * x + y * 3) % 5 < 2 ? -1 : 1 },
      ...listeners,
    });
    return explain(node, () => tip(cell), { focusable: false });
  }

  /** The board is one stop for the Tab key. @param {Cell} cell */
  function stopAt([x, y]) {
    tabStop.tabIndex = -1;
    (tabStop = cells[y][x]).tabIndex = 0;
  }

  /** @param {Scene} scene @param {Cell} cell @param {string | undefined} selected @param {string | undefined} aimedAt */
  function drawCell(scene, cell, selected, aimedAt) {
    const [x, y] = cell;
    const [node, terrain, unit, move] = [
      cells[y][x],
      scene.terrainAt(cell),
      scene.unitAt(cell),
      scene.moveOnto(selected, cell),
    ];
    const picture = ground(terrain, (x * 7 + y * y + x * y) % 3 ? 0 : 1);
    node.style.setProperty("--ground", picture ?? "none");
    node.textContent = picture ? "" : terrain;
    node.className = ["ec-cell", move && `ec-${move.type}`, unit && scene.isReady(unit) && "ec-ready"]
      .filter(Boolean)
      .join(" ");
    node.ariaSelected = String(!!unit && unit.id === selected);
    const offer =
      move?.type === "move" ? "move here" : move && (unit?.id === aimedAt ? "confirm the attack" : "aim here");
    const occupant = unit && `${words(scene.factionOf(unit))}'s ${scene.nameOf(unit)}, ${unit.hp} HP`;
    node.ariaLabel = [`${x}, ${y}`, terrain, occupant, offer].filter(Boolean).join("; ");
  }

  /** @param {Scene} scene @param {Unit} unit @param {string | undefined} selected @param {string | undefined} aimedAt */
  function drawPiece(scene, unit, selected, aimedAt) {
    let piece = pieceOf.get(unit.id);
    if (!piece) pieceOf.set(unit.id, (piece = pieces.appendChild(h("div", null, portrait(unit.type), h("div")))));
    const attack = scene.moveOnto(selected, unit.at);
    const forecast = attack && scene.forecast(attack);
    const states = {
      foe: unit.seat !== (scene.seat ?? 0),
      selected: unit.id === selected,
      target: !!attack,
      aimed: unit.id === aimedAt,
      spent: scene.mayEndTurn && unit.seat === scene.seat && !scene.isReady(unit),
    };
    piece.className = "ec-piece";
    for (const [name, holds] of Object.entries(states)) piece.classList.toggle(name, holds);
    piece.dataset.faction = scene.factionOf(unit);
    piece.style.setProperty("--x", String(unit.at[0]));
    piece.style.setProperty("--y", String(unit.at[1]));
    const marks = [unit.stunned && "Zz", ...unit.modifiers.map(({ amount }) => (amount > 0 ? "▲" : "▼"))].filter(
      Boolean,
    );
    render(
      /** @type {Element} */ (piece.lastElementChild),
      h("b", { class: "ec-id" }, unit.id),
      h("span", { class: "ec-hp", vars: { share: unit.hp / scene.fullHp(unit) } }),
      forecast
        ? h("b", { class: "ec-mark harm" }, `−${forecast.damage}`)
        : marks.length > 0 && h("b", { class: "ec-mark" }, marks),
    );
  }

  return {
    node: h(
      "div",
      { class: "ec-frame" },
      ruler("top"),
      ruler("left"),
      h("div", { class: "ec-board" }, grid, pieces, effects),
    ),
    effects,
    pieceOf,
    /** @param {Cell} cell */
    focus: ([x, y]) => cells[y][x].focus({ preventScroll: true }),
    /** @param {Scene} scene @param {string | undefined} selected @param {string | undefined} aimedAt */
    draw(scene, selected, aimedAt) {
      if (!scene.state.board.length) return;
      const home = scene.unit(selected)?.at;
      if (home && !grid.contains(document.activeElement)) stopAt(home);
      for (const y of RANGE) for (const x of RANGE) drawCell(scene, [x, y], selected, aimedAt);
      for (const [id, piece] of pieceOf) if (!scene.unit(id)) (piece.remove(), pieceOf.delete(id));
      for (const unit of scene.units) drawPiece(scene, unit, selected, aimedAt);
    },
  };
}
