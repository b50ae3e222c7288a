// What just happened, shown on the board for a moment.

/** @import { Cell, Scene } from "./scene.js" */

import { h, prefersStillness, signed, words } from "../../helpers.js";

/** How long to look at each event before the next update, in ms. @type {Record<string, number>} */
const BEATS = { unit_moved: 320, unit_attacked: 600, dynamic_event_struck: 500 };

/**
 * @param {ReturnType<typeof import("./board.js").createBoard>} board
 * @param {Scene} before @param {import("../../wire.js").Update["events"]} events
 * @returns {number} The ms that they need.
 */
export function playEffects({ effects, pieceOf }, before, events) {
  if (prefersStillness() || document.hidden) return 0;
  /** @param {string} kind @param {Record<string, number>} vars @param {string} text */
  function flash(kind, vars, text) {
    const node = effects.appendChild(h("div", { class: kind, vars, onanimationend: () => node.remove() }, text));
  }
  /** @param {string} id @param {string} text @param {string} tone */
  function float(id, text, tone) {
    const at = before.unit(id)?.at;
    if (at) flash(`ec-float ${tone}`, { x: at[0], y: at[1] }, text);
  }
  for (const event of events) {
    if (event.type === "unit_attacked") {
      const [from, to] = [before.unit(event.unit)?.at, before.unit(event.target)?.at];
      if (from && to) pieceOf.get(event.unit)?.animate({ transform: ["none", lunge(from, to), "none"] }, 300);
      pieceOf
        .get(event.target)
        ?.animate({ filter: ["none", "brightness(2.5)", "none"] }, { duration: 300, delay: 120 });
      float(event.target, signed(-event.damage), "harm");
    } else if (event.type === "unit_hurt") float(event.unit, signed(-event.amount), "harm");
    else if (event.type === "unit_healed") float(event.unit, signed(event.amount), "boon");
    else if (event.type === "unit_revived") float(event.unit, "Reborn", "boon late");
    else if (event.type === "modifier_granted") float(event.unit, words(event.modifier.name), "late");
    else if (event.type === "dynamic_event_struck") flash("ec-strike", event.region, words(event.name));
  }
  return Math.max(0, ...events.map(({ type }) => BEATS[type] ?? 0));
}

/** @param {Cell} from @param {Cell} to */
function lunge([x, y], [toX, toY]) {
  const percent = 40 / Math.hypot(toX - x, toY - y);
  return `translate(${(toX - x) * percent}%, ${(toY - y) * percent}%)`;
}
