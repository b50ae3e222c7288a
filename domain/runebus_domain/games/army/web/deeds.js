// What a turn did: as marks on the units, and as a list.

/** @import { Deed, Turn } from "./types.js" */
/** @typedef {{text: string, tone: "harm" | "help" | "gear"}} Mark */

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
  if (what === "struck" || what === "shot") return { text: detail ? `−${detail}` : "0", tone: "harm" };
  if (what === "healed") return { text: `+${detail}`, tone: "help" };
  return { text: what === "cloned" ? `twin ${detail}` : `${what === "broke" ? "−" : "+"}${detail}`, tone: "gear" };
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

/** @param {string} id */
const unit = (id) => h("b", { class: `army-seat-${"AB".indexOf(id[0])}` }, id);

/** @param {Turn} turn */
export function blows(turn) {
  const deeds = turn.deeds.map((deed) => {
    const { text, tone } = markOf(deed);
    return h(
      "li",
      {},
      unit(deed[1]),
      ` ${VERBS[deed[0]]} `,
      unit(deed[2]),
      " ",
      h("b", { class: `army-${tone}` }, text),
    );
  });
  const fallen = (turn.fallen ?? []).map(([, , { id, name }]) =>
    h("li", { class: "army-fallen" }, `${name} `, unit(id), " falls"),
  );
  const label = `The blows of turn ${turn.turn}`;
  return h("ol", { class: "army-blows", tabindex: 0, "aria-label": label }, ...deeds, ...fallen);
}
