// ElementarClash. Choose a unit, then a marked cell to move, or a marked enemy to aim and again to attack.

/** @import { Cell, Unit } from "./scene.js" */

import { h, pause, render, useStylesheet } from "../../helpers.js";
import { createBoard } from "./board.js";
import { playEffects } from "./effects.js";
import { breakdown, inspection, roster, turnHeading } from "./panels.js";
import { Scene } from "./scene.js";

await useStylesheet(new URL("view.css", import.meta.url));

/** @type {import("../../helpers.js").GameModule["mount"]} */
export function mount(root, table) {
  root.classList.add("dark-theme");
  /** @type {Scene} */
  let scene;
  /** Units' ids. @type {string | undefined} */
  let selected, /** @type {string | undefined} */ aimedAt;
  /** @type {Cell | null} */
  let inspected = null;
  // From sending a command until its update, the moves on offer are out of date.
  let isWaiting = false;

  const board = createBoard({ choose, inspect: (cell) => ((inspected = cell), drawDetails()) });
  const heading = h("div", { class: "ec-heading", role: "status" });
  const [units, actions] = [h("div", { class: "ec-roster" }), h("div", { class: "ec-actions" })];
  const details = h("div", { class: "ec-details" });
  const side = h(
    "div",
    { class: "ec-side" },
    h("section", { class: "panel ec-turn" }, heading, units, actions),
    details,
  );
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => event.key === "Escape" && ((aimedAt = undefined), draw());
  render(root, h("div", { class: "ec", onkeydown }, h("div", { class: "ec-layout" }, board.node, side)));

  /** @param {Record<string, any>} command */
  async function send(command) {
    if (isWaiting) return;
    isWaiting = true;
    const outcome = await table.send(command).catch((error) => ((isWaiting = false), Promise.reject(error)));
    if (outcome.error) isWaiting = false;
  }

  /** @param {Cell} cell */
  function choose(cell) {
    const [unit, move] = [scene.unitAt(cell), scene.moveOnto(selected, cell)];
    inspected = cell;
    if (move && (move.type === "move" || move.target === aimedAt)) return void send(move);
    aimedAt = move?.target;
    if (unit && !move && unit.seat === scene.seat) selected = unit.id;
    draw();
  }

  /** @param {Unit} unit */
  function select(unit) {
    choose(unit.at);
    board.focus(unit.at);
  }

  function drawDetails() {
    if (!scene?.state.board.length) return render(details);
    const cell = scene.unit(aimedAt)?.at ?? inspected ?? (scene.unit(selected) ?? scene.units[0])?.at ?? [0, 0];
    const move = scene.moveOnto(selected, cell);
    // The button must outlive the pointer's way to it, and a press that takes the focus from the board.
    const key = JSON.stringify([scene.version, selected, aimedAt, cell]);
    if (!table.readOnly && details.dataset.shows === key) return;
    details.dataset.shows = key;
    const confirm = move && aimedAt ? () => (board.focus(cell), send(move)) : null;
    render(
      details,
      move?.type === "attack" ? breakdown(scene, move, confirm) : inspection(scene, cell, scene.unit(selected)),
    );
  }

  function draw() {
    board.draw(scene, selected, aimedAt);
    const isPlaying = !table.readOnly && !scene.isOver;
    /** @param {MouseEvent} click A quick bot would let a double click end two turns. */
    const onclick = (click) => scene.mayEndTurn && click.detail < 2 && send({ type: "end_turn" });
    const props = {
      class: ["button", !aimedAt && "primary"],
      "aria-disabled": !scene.mayEndTurn,
      dataset: { key: "end" },
      onclick,
    };
    render(units, isPlaying && roster(scene, selected, select));
    render(actions, isPlaying && [h("small", { class: "muted" }, hint()), h("button", props, "End turn")]);
    drawDetails();
  }

  function hint() {
    if (!scene.mayEndTurn) return "Wait for your turn.";
    if (aimedAt) return "Choose the target again to attack.";
    if (scene.moves.some((move) => move.unit === selected && move.target)) return "Choose a marked enemy to aim.";
    return scene.units.some((unit) => scene.isReady(unit))
      ? "Choose a unit, then a marked cell."
      : "No unit can do more.";
  }

  return {
    show(update) {
      const before = scene;
      scene = new Scene(update, table.content, table.readOnly);
      const ready = scene.units.filter((unit) => scene.isReady(unit));
      selected = (ready.find(({ id }) => id === selected) ?? ready[0])?.id;
      [aimedAt, inspected, isWaiting] = [undefined, null, false];
      const title = turnHeading(scene);
      // Drawing it again would announce it again.
      if (title.map((part) => part.textContent).join("") !== heading.textContent) render(heading, title);
      draw();
      const ms = before?.version === update.version - 1 ? playEffects(board, before, update.events) : 0;
      // A player's own moves never hold them up.
      if (ms && !(before.mayEndTurn && scene.mayEndTurn)) return pause(ms);
    },
    destroy: () => render(root),
  };
}
