// ElementarClash. Choose a unit, then a marked cell to move, or a marked enemy to aim and again to attack.

/** @import { Cell, Unit } from "./scene.js" */

import { explain, h, pause, render, useStylesheet, words } from "../../helpers.js";
import { createBoard } from "./board.js";
import { playEffects } from "./effects.js";
import { breakdown, inspection, roster, turnHeading } from "./panels.js";
import { sameCell, Scene } from "./scene.js";

await useStylesheet(new URL("view.css", import.meta.url));

/** The server speaks of a unit by its id. @type {import("../../helpers.js").GameModule["nameThings"]} */
export const nameThings = (text, { units }) =>
  text.replace(/\b[A-Z]{1,3}\d+\b/g, (id) => (Object.hasOwn(units, id) ? `${words(units[id].type)} ${id}` : id));

/** @type {import("../../helpers.js").GameModule["mount"]} */
export function mount(root, table) {
  root.classList.add("dark-theme");
  /** @type {Scene} */
  let scene;
  /** Units' ids. @type {string | undefined} */
  let selected, /** @type {string | undefined} */ aimedAt;
  /** @type {Cell | null} */
  let inspected = null;
  /** Its details stay when the pointer leaves the board, so that their tips can be reached. @type {Cell | null} */
  let chosen = null;
  // From sending a command until its update, the moves on offer are out of date.
  let isWaiting = false;
  /** Why the cell that was chosen last isn't on offer. @type {string | null} */
  let reason = null;
  let choices = 0;

  const board = createBoard({
    choose,
    inspect: (cell) => ((inspected = cell), drawDetails()),
    tip: (cell) => (scene.unitAt(cell) ? whyNot(cell) : null),
  });
  const heading = h("div", { class: "ec-heading", role: "status" });
  const [units, actions] = [h("div", { class: "ec-roster" }), h("div", { class: "ec-actions" })];
  const note = h("small", { class: "ec-note", role: "status" });
  const details = h("div", { class: "ec-details" });
  const side = h(
    "div",
    { class: "ec-side" },
    h("section", { class: "panel ec-turn" }, heading, units, note, actions),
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

  /** The server's reason why nothing is offered on a cell, or null. @param {Cell} cell */
  function whyNot(cell) {
    const own = scene.units.filter(({ seat }) => seat === scene.seat);
    const actor = own.find(({ at }) => sameCell(at, cell)) ?? scene.unit(selected) ?? own[0];
    if (!actor || table.readOnly || scene.isOver) return null;
    const isOffered = sameCell(actor.at, cell) ? scene.isReady(actor) : scene.moveOnto(actor.id, cell);
    return isOffered ? null : table.whyNot(scene.attempt(actor.id, cell));
  }

  /** @param {Cell} cell */
  async function choose(cell) {
    const [unit, move] = [scene.unitAt(cell), scene.moveOnto(selected, cell)];
    const choice = ++choices;
    [inspected, chosen, reason] = [cell, cell, null];
    if (move && (move.type === "move" || move.target === aimedAt)) return void send(move);
    aimedAt = move?.target;
    if (unit && !move && unit.seat === scene.seat) selected = unit.id;
    draw();
    const answer = await whyNot(cell);
    if (choice === choices) ((reason = answer), drawNote());
  }

  /** @param {Unit} unit */
  function select(unit) {
    choose(unit.at);
    board.focus(unit.at);
  }

  function drawDetails() {
    if (!scene?.state.board.length) return render(details);
    const cell = scene.unit(aimedAt)?.at ?? inspected ?? chosen ?? (scene.unit(selected) ?? scene.units[0])?.at ?? [0, 0];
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
    const onclick = () => scene.mayEndTurn && send({ type: "end_turn" });
    const props = {
      class: ["button", !aimedAt && "primary"],
      "aria-disabled": !scene.mayEndTurn,
      dataset: { key: "end" },
      onclick,
    };
    const tip = () => (scene.mayEndTurn ? "Let the next faction play. This can't be undone." : table.whyNot({ type: "end_turn" }));
    render(units, isPlaying() && roster(scene, selected, select));
    render(actions, isPlaying() && explain(h("button", props, "End turn"), tip));
    drawNote();
    drawDetails();
  }

  const isPlaying = () => !table.readOnly && !scene.isOver && !scene.isOut;

  function drawNote() {
    const text = isPlaying() ? (reason ?? table.cautionFor({ type: "end_turn" }) ?? hint()) : "";
    note.classList.toggle("muted", text === hint());
    // Drawing it again would announce it again.
    if (note.textContent !== text) note.textContent = text;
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
      [aimedAt, inspected, chosen, isWaiting, reason] = [undefined, null, null, false, null];
      choices += 1;
      const title = turnHeading(scene);
      // Drawing it again would announce it again.
      if (title.map((part) => part.textContent).join("") !== heading.textContent) render(heading, title);
      draw();
      const ms = before?.version === update.version - 1 ? playEffects(board, before, update.events) : 0;
      // A player's own moves never hold them up.
      if (ms && !(before.mayEndTurn && scene.mayEndTurn)) return pause(ms);
    },
    hint({ unit, target, to }) {
      if (!scene.unit(unit)) return;
      [selected, aimedAt, inspected] = [unit, target, to ?? null];
      draw();
    },
    destroy: () => render(root),
  };
}
