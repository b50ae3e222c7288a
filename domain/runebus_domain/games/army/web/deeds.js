// What a turn did: as marks on the units, and as a list.

/** @import { Deed, Turn, Unit } from "./types.js" */
/** @typedef {{text: string, tone: "harm" | "help" | "gear", meaning: string}} Mark */

import { h } from "../../helpers.js";

/** @type {Record<Deed[0], string>} */
const VERBS = {
  struck: "strikes",
  shot: "shoots",
  healed: "heals",
  equipped: "equips",
  broke: "disarms",
  cloned: "clones",
};

/** @param {Deed} deed @returns {Mark} */
function markOf([what, , , detail]) {
  if (what === "struck" || what === "shot") return { text: detail ? `−${detail}` : "0", tone: "harm", meaning: `took ${detail} damage` };
  if (what === "healed") return { text: `+${detail}`, tone: "help", meaning: `was healed by ${detail}` };
  if (what === "cloned") return { text: `twin ${detail}`, tone: "gear", meaning: `was cloned as ${detail}` };
  if (what === "broke") return { text: `−${detail}`, tone: "gear", meaning: `lost its ${detail}` };
  return { text: `+${detail}`, tone: "gear", meaning: `was handed a ${detail}` };
}

/** By unit, with its damage added up. @param {Deed[]} deeds */
export function marksOf(deeds) {
  /** @type {Map<string, Deed[]>} */
  const suffered = new Map();
  for (const [what, by, target, detail] of deeds) {
    const earlier = suffered.get(target) ?? [];
    const kind = what === "shot" ? "struck" : what;
    const same = earlier.find((deed) => deed[0] === kind);
    if (same && typeof detail === "number") same[3] = Number(same[3]) + detail;
    else suffered.set(target, [...earlier, [kind, by, target, detail]]);
  }
  return new Map([...suffered].map(([id, each]) => [id, each.map(markOf)]));
}

/** @param {Turn} turn @param {Unit[]} survivors */
export function blows(turn, survivors) {
  const dead = (turn.fallen ?? []).map(([, , unit]) => unit);
  const names = new Map([...survivors, ...dead].map(({ id, name }) => [id, name]));
  const unit = (/** @type {string} */ id) => h("b", { class: `army-seat-${"AB".indexOf(id[0])}` }, `${names.get(id)} ${id}`);
  const deeds = turn.deeds.map((deed) => {
    const { text, tone } = markOf(deed);
    return h("li", {}, unit(deed[1]), ` ${VERBS[deed[0]]} `, unit(deed[2]), " ", h("b", { class: `army-${tone}` }, text));
  });
  const fallen = dead.map(({ id }) => h("li", { class: "army-fallen" }, unit(id), " falls"));
  const label = `The blows of turn ${turn.turn}`;
  return h("ol", { class: "army-blows", tabindex: 0, "aria-label": label }, ...deeds, ...fallen);
}
