// The army battle: recruiting, and then the battle turn by turn.

/** @import { Update } from "../../wire.js" */
/** @import { Table } from "../../helpers.js" */
/** @import { Content, Turn, Unit, View } from "./types.js" */

import { h, prefersStillness, render, s, useStylesheet } from "../../helpers.js";
import { blows } from "./deeds.js";
import { Field } from "./field.js";
import { barracks, button, Draft, marchingOrder } from "./recruiting.js";

await Promise.all(["army.css", "recruiting.css"].map((name) => useStylesheet(new URL(name, import.meta.url))));

const FORMATIONS = { column: "Column", three_wide: "Three wide", wall: "Wall" };

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** An army at a glance: a bar for each unit's health, with the front at the middle of the page.
 * @param {Unit[]} army @param {number} seat @param {Update} update */
function banner(army, seat, update) {
  const health = army.reduce((sum, unit) => sum + unit.hp, 0).toLocaleString("en");
  const bars = army.map((unit, place) => `M${place} 1v${-unit.hp / unit.max_hp}h.8V1z`).join("");
  const isHidden = update.view.ready.includes(false) && !army.length;
  const waiting = update.view.ready[seat] ? "Ready" : "Recruiting";
  return h(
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
}

/** @param {Update} update @returns {Turn[]} */
const turnsOf = (update) => /** @type {any[]} */ (update.events).filter((event) => event.type === "turn_played");

/** @param {Update} update */
function account(update) {
  const turns = turnsOf(update);
  const last = turns.at(-1);
  if (!last) return [];
  const fallen = turns.reduce((sum, turn) => sum + (turn.fallen?.length ?? 0), 0);
  const played = `Turns ${turns[0].turn} to ${last.turn} were played out, and ${counted(fallen, "unit")} fell. `;
  const heading = `${turns.length > 1 ? played : ""}In turn ${last.turn}, army ${"AB"[last.first]} went first.`;
  return [h("p", { class: "army-hint" }, heading), blows(last)];
}

/** @param {HTMLElement} root @param {Table} table */
export function mount(root, table) {
  root.classList.add("dark-theme");
  const content = /** @type {Content} */ (table.content);
  const field = new Field();
  const heading = h("div", { class: "army-heading" });
  const controls = h("div", { class: "army-controls" });
  const announcer = h("p", { class: "visually-hidden", role: "status" });
  root.replaceChildren(h("div", { class: "army" }, heading, field.element, controls, announcer));
  /** @type {Update | null} */
  let shown = null;
  /** @type {Draft | null} */
  let draft = null;

  /** @param {Update} update @param {string} text @param {string} type @param {boolean} [primary] */
  function offer(update, text, type, primary) {
    const move = update.moves?.find((each) => each.type === type);
    return button(text, type, Boolean(move), () => move && table.send(move), { primary });
  }

  /** @param {Update} update @param {Draft} army */
  function recruiting(update, army) {
    const { fewest, budget } = army.template;
    const size = army.kinds.length;
    const left = `${army.left.toLocaleString("en")} of ${budget?.toLocaleString("en")} left`;
    const changed = () => {
      draw(update);
      announcer.textContent = `${counted(army.kinds.length, "unit")}, ${army.left} left to spend`;
    };
    return [
      h(
        "div",
        { class: `army-recruiting army-seat-${update.match?.seat}` },
        h(
          "div",
          { class: "army-purse" },
          h("label", {}, h("b", {}, left), h("meter", { max: budget, value: army.left })),
          button("Clear", "clear", size > 0, () => ((army.squads = []), changed())),
          offer(update, "Random army", "recruit"),
          button("To battle", "muster", size >= fewest, () => table.send(army.command), { primary: true }),
        ),
        barracks(army, content, changed),
        marchingOrder(army, content, changed),
      ),
    ];
  }

  /** @param {Update} update */
  function commands(update) {
    if (table.readOnly || update.match?.seat == null || update.match.finished) return [];
    if (update.view.ready.includes(false)) return [h("p", { class: "army-hint" }, "Your army waits for the enemy.")];
    const buttons = [offer(update, "Step", "step", true), offer(update, "Play out", "play_out")];
    return [h("div", { class: "army-buttons" }, ...buttons)];
  }

  /** @param {Update} update */
  function draw(update) {
    const { terms, ready, turn, quiet, armies: known } = /** @type {View} */ (update.view);
    const template = table.readOnly ? undefined : update.templates?.[0];
    draft = template ? (draft ?? new Draft(template)) : null;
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
      h("p", {}, FORMATIONS[terms.formation] + range + stalemate),
    );
    render(heading, banner(armies[0], 0, update), title, banner(armies[1], 1, update));
    field.element.classList.toggle("army-mustering", isRecruiting);
    field.draw(terms.formation, armies, notes);
    field.mark(turnsOf(update).at(-1) ?? null);
    const scrolled = controls.querySelector(".army-order")?.scrollTop ?? 0;
    render(controls, ...(draft ? recruiting(update, draft) : [...commands(update), ...account(update)]));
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
    destroy() {
      shown = null;
      root.replaceChildren();
    },
  };
}
