// Two armies as they stand. A unit keeps its element from turn to turn, so that ranks are seen to close.

/** @import { Content, Deed, Formation, Turn, Unit } from "./types.js" */

import { explain, h, pause } from "../../helpers.js";
import { figure, skyline } from "./art.js";
import { marksOf } from "./deeds.js";
import { unitTip } from "./tips.js";

const BLOW_MS = 750;
const MOST_ANIMATED = 40;

/** @param {Formation} formation @param {number} place */
function position(formation, place) {
  if (formation === "wall") return { rank: 0, row: place };
  const width = formation === "three_wide" ? 3 : 1;
  return { rank: Math.floor(place / width), row: place % width };
}

/** @param {Unit} unit */
function describe({ id, name, hp, max_hp, attack, defence, ups }) {
  const wearing = ups.length ? `, with ${ups.join(", ")}` : "";
  return `${name} ${id}: ${hp} of ${max_hp} HP, attack ${attack}, defence ${defence}${wearing}`;
}

/** An army is one stop for the Tab key, and the arrow keys go along it. @param {KeyboardEvent} event @param {number} seat */
function moveAlong(event, seat) {
  const [back, forward] = seat ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  const by = { [back]: 1, ArrowDown: 1, [forward]: -1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const units = [.../** @type {HTMLElement} */ (event.currentTarget).querySelectorAll("li")];
  units[Math.max(units.findIndex((unit) => unit === event.target) + by, 0)]?.focus();
}

export class Field {
  /** @type {Map<string, {element: HTMLElement, drawn: string}>} */
  #units = new Map();
  /** @type {HTMLElement[]} */
  #marks = [];
  /** @type {ReturnType<typeof marksOf>} */
  #lastTurn = new Map();
  #content;
  #ranks = [0, 1].map(() => h("ol", { class: "army-ranks" }));
  #notes = [0, 1].map(() => h("p", { class: "army-note" }));
  #sides = [0, 1].map((seat) =>
    h(
      "div",
      { class: `army-side army-seat-${seat}`, tabindex: 0, role: "group", "aria-label": `Army ${"AB"[seat]}`, onkeydown: (/** @type {KeyboardEvent} */ event) => moveAlong(event, seat) },
      this.#ranks[seat],
      this.#notes[seat],
    ),
  );
  element = h("div", { class: "army-field" }, skyline(), h("div", { class: "army-ground" }, ...this.#sides));

  /** @param {Content} content */
  constructor(content) {
    this.#content = content;
  }

  /** @param {Formation} formation @param {Unit[][]} armies @param {string[]} notes What stands for an empty army. */
  draw(formation, armies, notes) {
    this.element.dataset.formation = formation;
    this.mark(null);
    const standing = new Set(armies.flat().map((unit) => unit.id));
    for (const [id, { element }] of this.#units) {
      if (standing.has(id)) continue;
      element.remove();
      this.#units.delete(id);
    }
    armies.forEach((army, seat) => {
      const list = this.#ranks[seat];
      const last = position(formation, Math.max(army.length - 1, 0));
      list.style.setProperty("--ranks", String(last.rank + 1));
      list.style.setProperty("--rows", String(formation === "three_wide" ? 3 : last.row + 1));
      this.#notes[seat].textContent = army.length ? "" : notes[seat];
      let next = list.firstElementChild;
      army.forEach((unit, place) => {
        const element = this.#elementFor(unit);
        const { rank, row } = position(formation, place);
        element.style.setProperty("--rank", String(rank));
        element.style.setProperty("--row", String(row));
        if (element === next) next = element.nextElementSibling;
        else list.insertBefore(element, next);
      });
    });
  }

  /** Label each unit with what the turn did to it. @param {Turn | null} turn */
  mark(turn) {
    for (const mark of this.#marks.splice(0)) mark.remove();
    this.#lastTurn = marksOf(turn?.deeds ?? []);
    for (const [id, marks] of this.#lastTurn) {
      const spans = marks.map(({ text, tone }) => h("span", { class: `army-${tone}` }, text));
      const label = h("span", { class: "army-marks" }, ...spans);
      this.#units.get(id)?.element.append(label);
      this.#marks.push(label);
    }
  }

  /** Act a turn out on the armies as they stood before it. @param {Turn} turn */
  async enact(turn) {
    this.mark(turn);
    for (const deed of turn.deeds.slice(0, MOST_ANIMATED)) this.#animate(deed, turn.first);
    for (const [, , { id }] of turn.fallen?.slice(0, MOST_ANIMATED) ?? []) {
      const fall = [
        { offset: 0.6, opacity: 1, rotate: "0deg" },
        { opacity: 0, rotate: "-70deg" },
      ];
      this.#figure(id)?.animate(fall, BLOW_MS);
    }
    await pause(BLOW_MS);
  }

  /** @param {Deed} deed @param {number} first */
  #animate([what, by, target], first) {
    const [actor, victim] = [this.#figure(by), this.#figure(target)];
    if (!actor || !victim) return;
    const timing = { duration: BLOW_MS * 0.4, delay: by[0] === "AB"[first] ? 0 : BLOW_MS * 0.35 };
    victim.animate({ filter: ["none", "brightness(2.2)", "none"] }, { ...timing, delay: timing.delay + 130 });
    if (what === "struck") actor.animate({ transform: ["none", "translateX(55%)", "none"] }, timing);
    if (what === "struck" || what === "broke") return;
    const frame = this.element.getBoundingClientRect();
    const translate = [actor, victim].map((each) => {
      const { x, y, width, height } = each.getBoundingClientRect();
      return `${x + width / 2 - frame.x}px ${y + height / 2 - frame.y}px`;
    });
    const missile = h("i", { class: `army-missile army-${what}` });
    this.element.append(missile);
    this.#marks.push(missile);
    missile.animate({ translate, opacity: [1, 1] }, timing);
  }

  /** @param {string} id */
  #figure(id) {
    return this.#units.get(id)?.element.querySelector(".army-figure");
  }

  /** @param {Unit} unit */
  #elementFor(unit) {
    const entry = this.#units.get(unit.id) ?? { element: h("li", { class: "army-unit", tabindex: -1 }), drawn: "" };
    const { element } = entry;
    const description = describe(unit);
    if (entry.drawn !== description) {
      explain(element, () => unitTip(unit, this.#lastTurn.get(unit.id)?.map(({ meaning }) => meaning) ?? [], this.#content));
      element.dataset.unit = unit.id;
      element.style.setProperty("--health", String(unit.hp / unit.max_hp));
      element.replaceChildren(
        figure(unit.kind, unit.ups),
        h(
          "span",
          { class: "army-plate", role: "img", "aria-label": description },
          h("span", { class: "army-health" }),
          h("span", { class: "army-id" }, unit.id),
          h("b", {}, String(unit.hp)),
          h("span", { class: "army-more" }, `${unit.name} · ${unit.attack}/${unit.defence}`),
        ),
      );
    }
    this.#units.set(unit.id, { element, drawn: description });
    return element;
  }
}
