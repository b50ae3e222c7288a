// The army battle: recruiting, and then the battle turn by turn.

/** @import { Update } from "../../wire.js" */
/** @import { Table } from "../../helpers.js" */
/** @import { Content, Turn, Unit, View } from "./types.js" */

import { explain, h, number, prefersStillness, render, s, useStylesheet } from "../../helpers.js";
import { blows } from "./deeds.js";
import { Draft } from "./draft.js";
import { Field } from "./field.js";
import { button, recruiting } from "./recruiting.js";
import { FORMATIONS, termsTip } from "./tips.js";

await Promise.all(["army.css", "recruiting.css"].map((name) => useStylesheet(new URL(name, import.meta.url))));

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** An army at a glance: a bar for each unit's health, with the front at the middle of the page.
 * @param {Unit[]} army @param {number} seat @param {Update} update */
function banner(army, seat, update) {
  const health = number(army.reduce((sum, unit) => sum + unit.hp, 0));
  const bars = army.map((unit, place) => `M${place} 1v${-unit.hp / unit.max_hp}h.8V1z`).join("");
  const isHidden = update.view.ready.includes(false) && !army.length;
  const waiting = update.view.ready[seat] ? "Ready" : "Recruiting";
  const element = h(
    "div",
    { class: `army-banner army-seat-${seat}` },
    h("h3", {}, `Army ${"AB"[seat]}${update.match?.seat === seat ? " · yours" : ""}`),
    h("p", {}, isHidden ? waiting : `${counted(army.length, "unit")} · ${health} HP`),
    s(
      "svg",
      { viewBox: `0 0 ${Math.max(army.length, 30)} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
      s("path", { d: bars, fill: "currentColor" }),
    ),
  );
  return explain(element, "The units that still stand, and their hit points in all. Each bar is one unit's health.");
}

/** @param {Update} update @returns {Turn[]} */
const turnsOf = (update) => /** @type {any[]} */ (update.events).filter((event) => event.type === "turn_played");

/** A long play-out comes in several updates, so the count of the fallen is the view's. @param {Update} update @param {Table} table */
function account(update, table) {
  const { turn, fallen, armies } = /** @type {View} */ (update.view);
  const last = turnsOf(update).at(-1);
  if (!turn) return [];
  const losses = fallen.map((count, seat) => `${table.nameOfSeat(seat)} has lost ${number(count)}`).join(", and ");
  const total = fallen[0] + fallen[1];
  const sum = total ? `${counted(total, "unit")} fell in ${counted(turn, "turn")}: ${losses}.` : "No unit has fallen yet.";
  const first = last ? ` In turn ${number(last.turn)}, ${table.nameOfSeat(last.first)}'s army went first.` : "";
  return [h("p", { class: "army-hint army-account" }, sum + first), last && blows(last, armies.flat())];
}

/** @param {HTMLElement} root @param {Table} table */
export function mount(root, table) {
  root.classList.add("dark-theme");
  const content = /** @type {Content} */ (table.content);
  const field = new Field(content);
  const heading = h("div", { class: "army-heading" });
  const controls = h("div", { class: "army-controls" });
  const announcer = h("p", { class: "visually-hidden", role: "status" });
  root.replaceChildren(h("div", { class: "army" }, heading, field.element, controls, announcer));
  /** @type {Update | null} */
  let shown = null;
  /** @type {Draft | null} */
  let draft = null;

  /** @param {Update} update @param {Draft} army */
  function drafting(update, army) {
    const changed = () => {
      table.draft.keep("army", army.kinds);
      draw(update);
      announcer.textContent = `${counted(army.size, "unit")}, ${army.left} left to spend`;
    };
    return [h("div", { class: `army-recruiting army-seat-${update.match?.seat}` }, recruiting(army, table, changed))];
  }

  /** @param {Update} update */
  function commands(update) {
    if (table.readOnly || update.match?.seat == null || update.match.finished) return [];
    /** @param {string} text @param {string} type @param {string} tip */
    const offer = (text, type, tip) => {
      const [isOffered, isStep] = [update.moves?.some((move) => move.type === type) ?? false, type === "step"];
      const whyNot = () => table.whyNot({ type });
      return button(text, type, isOffered, () => table.send({ type }), { primary: isStep, repeats: isStep, tip, whyNot });
    };
    return [
      update.view.ready.includes(false) && h("p", { class: "army-hint" }, "Your army waits for the enemy."),
      h(
        "div",
        { class: "army-buttons army-bar" },
        offer("Step", "step", "Play one turn of the battle. Either player may."),
        offer("Play out", "play_out", "Play every turn to the end. The result is the same as by stepping."),
      ),
    ];
  }

  /** @param {Update} update */
  function draw(update) {
    const { terms, ready, turn, quiet, armies: known } = /** @type {View} */ (update.view);
    const template = table.readOnly ? undefined : update.templates?.[0];
    draft = template ? (draft ?? new Draft(template, table.draft.recall("army") ?? [])) : null;
    const seat = update.match?.seat;
    const armies = known.map((army, each) => (draft && each === seat ? draft.units(content, each) : army));
    const isRecruiting = ready.includes(false);
    const notes = ready.map((isReady, each) => {
      if (!isRecruiting) return "Destroyed";
      if (draft && each === seat) return "Recruit your army below. The first to join stands in front.";
      return isReady ? "An army waits in the mist" : "Still recruiting";
    });
    const range = terms.archer_range ? ` · range ${terms.archer_range}` : "";
    const stalemate = quiet * 2 >= terms.quiet_limit ? ` · ${quiet} of ${terms.quiet_limit} quiet turns` : "";
    const title = h(
      "div",
      { class: "army-title" },
      h("h3", {}, isRecruiting ? "Muster" : turn ? `Turn ${turn}` : "To arms"),
      explain(h("p", {}, FORMATIONS[terms.formation].name + range + stalemate), termsTip(terms)),
    );
    render(heading, banner(armies[0], 0, update), title, banner(armies[1], 1, update));
    field.element.classList.toggle("army-mustering", isRecruiting);
    field.draw(terms.formation, armies, notes);
    field.mark(turnsOf(update).at(-1) ?? null);
    const scrolled = controls.querySelector(".army-order")?.scrollTop ?? 0;
    render(controls, ...(draft ? drafting(update, draft) : [...commands(update), ...account(update, table)]));
    controls.querySelector(".army-order")?.scrollTo(0, scrolled);
  }

  return {
    /** @param {Update} update */
    async show(update) {
      const turns = turnsOf(update);
      const isNext = shown !== null && update.version === shown.version + 1;
      shown = update;
      if (isNext && turns.length === 1 && !prefersStillness()) {
        await field.enact(turns[0]);
      }
      // It may have been destroyed meanwhile.
      if (shown === update) draw(update);
    },
    draftMove() {
      if (!draft?.size) return null;
      draft.fillAtRandom();
      return draft.command;
    },
    destroy() {
      shown = null;
      root.replaceChildren();
    },
  };
}
