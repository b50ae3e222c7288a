// Which picture stands for a unit or a terrain. Content may add kinds that have none.

import { h } from "../../helpers.js";

const UNITS = [
  ...["inferno_warrior", "flame_archer", "phoenix", "tide_guardian", "frost_mage", "wave_rider"],
  ...["stone_golem", "terra_shaman", "earthquake_titan", "wind_dancer", "storm_caller", "sky_guardian"],
];
const TERRAINS = ["lava", "ice", "forest", "desert", "stone"];

const address = (/** @type {string} */ path) => new URL(path, import.meta.url).href;

/** @param {string} type */
export const portrait = (type) =>
  h("img", { src: address(`units/${UNITS.includes(type) ? type : "unknown"}.svg`), alt: "" });

/** A CSS image, or null if there is no picture. @param {string} terrain @param {number} variant 0 or 1. */
export const ground = (terrain, variant) =>
  TERRAINS.includes(terrain) ? `url("${address(`terrain/${terrain}-${variant}.svg`)}")` : null;
