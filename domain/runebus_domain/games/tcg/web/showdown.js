// A showdown, blow by blow. Each event carries its result, so playing it back on the last view takes no rules.

/** @import { Message, Scene, View } from "./types.js" */
/**
 * @typedef {{at: string, text: string, tone: "harm" | "good" | "note", line: string}} Mark
 * @typedef {{title: string, from: string | null, events: Message[], marks: Mark[]}} Blow
 * @typedef {Pick<Scene, "view" | "table" | "isStaked">} Reader
 */

import { h, number } from "../../helpers.js";

/** @type {Record<string, string>} */
const STANCES = { dodge: "dodges", block: "blocks", charge: "charges", move: "moves" };
/** @type {Record<string, string>} */
const CAUSES = { blocked: " through its block", bleed: " to blood loss", poison: " to poison" };

/** @param {Message} event */
const placeOf = (event) => (event.who ? `${event.who.seat}:${event.who.slot}` : String(event.seat));

/** "your Wolf" or "Ann's Wolf". @param {Message} event @param {Reader} reader */
const unitName = ({ who }, { view, table }) => `${who.seat === view.seat ? "your" : `${table.nameOfSeat(who.seat)}'s`} ${who.name}`;

/** @param {Message} event @param {Reader} reader @returns {[Mark["tone"], string, string] | null} */
function outcome(event, reader) {
  const name = event.who ? unitName(event, reader) : "", amount = number(event.amount ?? 0), how = CAUSES[event.cause] ?? "";
  switch (event.type) {
    case "unit_hurt": return ["harm", `−${amount}`, `${name} loses ${amount} HP${how}`];
    case "runes_lost": {
      if (event.cause === "forfeit") return null;
      const loses = event.seat === reader.view.seat ? "you lose" : `${reader.table.nameOfSeat(event.seat)} loses`;
      return ["harm", `−${amount}`, `${loses} ${amount} ${reader.isStaked ? "runes" : "life"}${how}`];
    }
    case "unit_healed": return ["good", `+${amount}`, `${name} regains ${amount} HP`];
    case "fp_restored": return ["good", `+${amount} FP`, `${name} regains ${amount} FP`];
    case "blow_dodged": return ["note", "Evaded", `${name} evades`];
    case "move_missed": return ["note", "Miss", "it misses"];
    case "move_clashed": return ["note", "Clash", "another unit wants that slot"];
    case "unit_staggered": return ["note", "Staggered", `${name} loses its heavy attack`];
    case "spirit_idled": return ["note", "Idle", `${name} can't act without a Class`];
    case "status_gained": return ["note", event.status.source.name, `${event.status.source.name} takes hold on ${name}`];
    case "effect_failed": return ["note", "No effect", `the effect of ${event.source.name} fails`];
    case "effect_countered": return ["note", "Countered", `${event.source.name} is countered`];
    case "unit_defeated": return ["harm", "Defeated", name];
    default: return null;
  }
}

/** The blows among an update's events: each action, with what came of it. @param {Message[]} events @param {Reader} reader */
export function blowsOf(events, reader) {
  const start = events.findIndex((event) => event.type === "showdown_began");
  if (start < 0) return null;
  /** @type {Blow[]} */
  const blows = [];
  for (const event of events.slice(start)) {
    if (event.type === "round_ended" || event.type === "duel_ended") break;
    const result = outcome(event, reader), last = blows.at(-1);
    const isPartOfAction = ["attack", "blocked"].includes(event.cause) || /^(blow_|move_|unit_moved)/.test(event.type);
    if (event.type === "unit_acted") {
      const title = `${unitName(event, reader).replace(/^your/, "Your")} ${STANCES[event.action] ?? `uses ${event.move}`}`;
      blows.push({ title, from: placeOf(event), events: [], marks: [] });
    } else if (result && !(isPartOfAction && last)) {
      const title = { unit_defeated: "Defeated", unit_staggered: "Staggered" }[event.type] ?? "Effects";
      if (last?.title !== title) blows.push({ title, from: null, events: [], marks: [] });
    }
    blows.at(-1)?.events.push(event);
    if (result) blows.at(-1)?.marks.push({ at: placeOf(event), tone: result[0], text: result[1], line: result[2] });
  }
  return blows;
}

/** @param {Blow} blow */
export const sentence = (blow) => `${[blow.title, blow.marks.map((mark) => mark.line).join(", ")].filter(Boolean).join(": ")}.`;

/** Write a blow's results into a view. @param {Blow} blow @param {View} view */
export function land(blow, view) {
  for (const event of blow.events) {
    const side = view.sides[event.who?.seat ?? event.seat], unit = side?.field[event.who?.slot];
    if (side && event.type === "runes_lost") side.life = event.life;
    if (!side || !unit) continue;
    for (const pool of /** @type {const} */ (["hp", "fp", "stamina"])) unit[pool] = event[pool] ?? unit[pool];
    if (event.type === "unit_acted") unit.charged = event.action === "charge";
    if (event.type === "status_gained") unit.statuses.push(event.status);
    if (event.type === "unit_moved") side.field[event.to] = unit;
    if (event.type === "unit_moved" || event.type === "unit_defeated") side.field[event.who.slot] = null;
  }
}

/** @param {Element} root @param {string | null} at */
const find = (root, at) => root.querySelector(`[data-at="${at}"]`);

/** The actor lunges at what it is about to hit, and the fallen fade. @param {Element} root @param {Blow} blow */
export function windUp(root, blow) {
  const actor = find(root, blow.from), target = find(root, blow.marks.find((mark) => mark.at !== blow.from)?.at ?? null);
  for (const event of blow.events) if (event.type === "unit_defeated") find(root, placeOf(event))?.classList.add("falling");
  if (!actor) return;
  actor.classList.add("acting");
  const from = actor.getBoundingClientRect(), to = target?.getBoundingClientRect() ?? from;
  const x = (to.x + to.width / 2 - from.x - from.width / 2) * 0.6, y = (to.y - from.y) * 0.6;
  actor.animate({ transform: ["none", `translate(${-x / 8}px, ${-y / 8}px) scale(1.1)`, `translate(${x}px, ${y}px) scale(1.1)`] },
    { duration: 380, easing: "ease-in", fill: "forwards" });
}

/** @param {Element} root @param {Blow} blow */
export function showMarks(root, blow) {
  find(root, blow.from)?.classList.add("acting");
  for (const { at, text, tone } of blow.marks) {
    const place = find(root, at);
    if (tone === "harm") place?.classList.add("struck");
    place?.append(h("span", { class: `duel-mark ${tone}`, "aria-hidden": "true", vars: { "--nth": place.querySelectorAll(".duel-mark").length } }, text));
  }
}
