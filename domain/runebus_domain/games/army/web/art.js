// The units and their ups. Each is drawn once, facing right, and used by reference: a field may hold 1,000.

import { s } from "../../helpers.js";

const INK = "#0b0d16";
const STEEL = "#c3ccdb";
const IRON = "#78849b";
const SKIN = "#e7b890";
const WOOD = "#8d6239";
const LEATHER = "#4d3626";
const GOLD = "#ecc566";
const LINEN = "#efe8d6";
const TEAM = "currentColor";
const SHADE = "#00000040";

/** @typedef {[path: string, colour: string, lineWidth?: number]} Shape A line if it has a width, or else filled. */

/** @param {number} x @param {number} y @param {number} r */
const disc = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

/** @param {string} colour @returns {Shape[]} */
const legs = (colour) => [["M25 54l-4 19h-1v4h10l-2-4 4-13 3 13v4h11l-4-4-2-19z", colour]];
/** @type {Shape[]} */
const FACE = [
  [disc(33, 24, 7.5), SKIN],
  ["M37 23.5v2", INK, 1.6],
];
/** @param {string} colour @returns {Shape[]} */
const robe = (colour) => [
  ["M25 32q8-4 15 0l7 44q-15 3-30 0z", colour],
  ["M25 32l-8 44 9 1.5 2-46z", SHADE],
];

/** @type {Record<string, Shape[]>} */
const DRAWINGS = {
  infantry: [
    ...legs(LEATHER),
    ["M24 33q8-4 17 0l2 26H22z", TEAM],
    ["M23 50h19v3.5H23z", LEATHER],
    ...FACE,
    ["M25 20q1-10 8-10t8 10l4 2.5H21z", IRON],
    ["M49 42l7-24 4-4 1 6-8 23z", STEEL],
    ["M46 41l10 3.5M51 43l-2 7", GOLD, 2.4],
    ["M38 37l5 8 6 1", TEAM, 5],
    [disc(50, 46, 2.6), SKIN],
    [disc(24, 46, 10), WOOD],
    ["M20 37.5v17M28 37.5v17", SHADE, 1],
    [disc(24, 46, 3.2), STEEL],
  ],
  archer: [
    ["M17 29l-4-8M20 27l-2-9", LINEN, 2],
    ["M14 30l7-3 7 22-6 2z", LEATHER],
    ...legs("#39452f"),
    ["M25 33q8-4 15 0l2 25-10-3-9 3z", "#58703f"],
    ["M24 49h17v3H24z", LEATHER],
    ["M19 20q7-9 15-8t9 13l-2 10-9 5-10-6 2-9z", TEAM],
    ["M31 20q6-3 9 3 0 8-6 8-4-3-3-11z", SKIN],
    ["M37 23.5v2", INK, 1.6],
    ["M48 15L35 39l13 24", LINEN, 0.7],
    ["M48 15q15 24 0 48", "#c08b4b", 2.8],
    ["M38 40h15", "#58703f", 4.5],
    ["M34 38h25", LINEN, 1.3],
    ["M58 35l6 3-6 3z", STEEL],
    [disc(55, 41, 2.5), SKIN],
  ],
  healer: [
    ...robe(LINEN),
    ["M31 32h6l2 45h-8z", TEAM],
    ["M23 33q-3-21 10-21t10 20q-10 7-20 1z", LINEN],
    ["M29 21q7-5 11 2 0 8-6 8t-5-10z", SKIN],
    ["M37 23.5v2", INK, 1.6],
    ["M52 24v53", WOOD, 2.5],
    ["M52 16h.01", "#7ff0b040", 21],
    ["M50 9h4v5h5v4h-5v5h-4v-5h-5v-4h5z", "#9df5c0"],
    ["M38 36l12 7-2 10-11-8z", LINEN],
    [disc(52, 45, 2.6), SKIN],
  ],
  knight: [
    ["M26 31q-12 14-15 39l16-5z", TEAM],
    ["M26 31q-12 14-15 39l16-5z", SHADE],
    ...legs(IRON),
    ["M22 32q10-5 20 0l1 25H22z", STEEL],
    ["M27 35h11l1 28-6.5-4-6.5 4z", TEAM],
    ["M32.5 39l3.5 5-3.5 5-3.5-5z", GOLD],
    ["M24 30V19q1-8 9-8t9 8v11q-9 4-18 0z", STEEL],
    ["M32 21h10M38 21v7", INK, 2],
    ["M49 42V10l3-6 3 6v32z", "#eaf0fa"],
    ["M52 11v30", IRON, 0.8],
    ["M45 43h14M52 43v10", GOLD, 2.6],
    ["M40 37l4 9 7 1", IRON, 5.5],
    ["M17 39q0-9 10-8l1 7z", STEEL],
    ["M47 39q0-9-10-8l-1 7z", STEEL],
  ],
  mage: [
    ...robe("#58409a"),
    ["M23 50h20v4H22zM18 71h28l1 5q-15 3-30 0z", TEAM],
    ...FACE,
    ["M27 27q7 3 14 0-1 12-6 18-7-7-8-18z", "#dfe2ee"],
    ["M24 19L27 7l-8-3q11-6 15 2l7 13 7 3q-16 3-31 0z", "#58409a"],
    ["M25 17.5h15", TEAM, 2.6],
    ["M53 27q-3 14 0 24t-1 26", WOOD, 2.5],
    ["M54 21h.01", "#b79bff50", 19],
    [disc(54, 21, 4.8), "#dccbff"],
    ["M40 37l10 6-2 10-9-7z", "#58409a"],
    [disc(52, 45, 2.6), SKIN],
  ],
  tumbleweed: [
    [disc(32, 54, 22), "#4a3618"],
    ["M9 52q10-28 38-17M12 66q-2-26 30-24t8 24M20 75q-8-26 14-27t4 25M7 58q24 22 48-6", "#c9a05a", 1.8],
    ["M18 35q34-2 37 24M27 31q-18 26 8 46M44 34q-26 14-24 34M14 43q28 8 31 31M30 58q12-8 27-12", "#94703a", 1.6],
    ["M24 33l-3-6M47 37l6-5M10 47l-6-3M54 63l6 3M36 32l2-6", "#c9a05a", 1.4],
    ["M31 33V17", WOOD, 1.6],
    ["M31 16l-14 4 14 5z", TEAM],
  ],
  // For a plugin's kind, which has no drawing of its own.
  stranger: [
    ...legs(IRON),
    ["M19 30h27l-4 28H23zM11 33l8-2 1 24h-9zM46 31l8 2v22h-9z", "#66708a"],
    ["M25 14h16l1 15H24z", "#8590aa"],
    ["M32 21h3M38 21h2", GOLD, 2],
    ["M32 35v18M32 35l6 4-6 5 6 7", TEAM, 2.6],
  ],
  "up-horse": [
    ["M9 50q-8 4-7 19 6-5 8-14z", "#2a1d16"],
    ["M8 53q2-7 13-7h21l7-15 2-6 3 5 9 11-2 5-7-3-4 17 3 10-2 11h-4l1-10-5-6H22l-5 6 1 10h-5l-2-11z", "#8a5a36"],
    ["M41 46q2-12 9-16", "#2a1d16", 3],
    ["M55 35.5v1", INK, 1.6],
    ["M19 46h22l1 19-6-3-6 3-6-3-6 3z", TEAM],
  ],
  "up-helmet": [
    ["M32 11Q26-3 13 8q8-1 12 8z", "#e2574c"],
    ["M23 31V18q1-9 10-9t10 9v13l-10 3z", GOLD],
    ["M31 21h12M38 21v8", INK, 2],
  ],
  "up-shield": [
    ["M13 37l11-3 11 3q0 19-11 26-11-7-11-26z", GOLD],
    ["M16 39.5l8-2.3 8 2.3q-1 14-8 19.5-7-5.5-8-19.5z", TEAM],
    ["M24 41v13M19.5 45.5h9", LINEN, 1.8],
  ],
  "up-pike": [
    ["M37 72L58 13", "#c79a5b", 2.4],
    ["M55 14L62 0l-1 16z", "#eaf0fa"],
    ["M56 18l-13-1 10 8z", TEAM],
  ],
  "up-stranger": [["M10 12l5 7-5 7-5-7z", GOLD]],
};

/** @param {Shape} shape */
function path([d, colour, width]) {
  const paint = width ? { fill: "none", stroke: colour, "stroke-width": width } : { fill: colour, stroke: INK };
  return s("path", { d, "stroke-width": 0.8, "stroke-linecap": "round", "stroke-linejoin": "round", ...paint });
}

/** @param {string} name @param {string} otherwise */
function use(name, otherwise) {
  if (!document.getElementById("army-art")) {
    const drawings = Object.entries(DRAWINGS).map(([id, shapes]) => s("g", { id: `army-${id}` }, ...shapes.map(path)));
    document.body.append(s("svg", { id: "army-art", "aria-hidden": "true" }, s("defs", {}, ...drawings)));
  }
  return s("use", { href: `#army-${Object.hasOwn(DRAWINGS, name) ? name : otherwise}` });
}

/** A unit in the colour of the text around it. @param {string} kind @param {string[]} [ups] */
export function figure(kind, ups = []) {
  const worn = ups.filter((up) => up !== "horse").map((up) => use(`up-${up}`, "up-stranger"));
  const isMounted = ups.includes("horse");
  return s(
    "svg",
    { class: "army-figure", viewBox: "0 0 64 80", "aria-hidden": "true" },
    s("ellipse", { cx: 32, cy: 77, rx: 21, ry: 3, fill: "#0007" }),
    ...(isMounted ? [use("up-horse", "up-stranger")] : []),
    s("g", isMounted ? { transform: "translate(4 -3) scale(.8)" } : {}, use(kind, "stranger"), ...worn),
  );
}

/** Mountains, a keep and a moon, behind the field. */
export function skyline() {
  const stars = Array.from({ length: 46 }, (_, n) => `M${(n * n * 37 + n * 91) % 1200} ${(n * 53) % 78}h.01`);
  return s(
    "svg",
    { class: "army-skyline", viewBox: "0 0 1200 140", preserveAspectRatio: "xMidYMax slice", "aria-hidden": "true" },
    path([stars.join(""), "#dfe6ffa0", 1.6]),
    path(["M600 70h.01", "#f3d99a14", 130]),
    path(["M600 70h.01", "#f3d99a22", 92]),
    path(["M600 70h.01", "#f3dfae", 62]),
    s("path", {
      fill: "#2b2f52",
      d: "M0 140V84l70-34 60 30 90-46 100 58 70-30 90 34 60-14 60 26 70-22 60 16 90-54 80 40 90-48 110 50 100-30v80z",
    }),
    s("path", {
      fill: "#181c33",
      d: `M0 140v-28q120-26 250 0t260 12 220-6l50-14V76h6v5h6v-5h6v18h18V62l10-18 10 18v32h16V80h6v5h6v-5h6v24
          q120 22 200 4t130 4v28z`,
    }),
    path(["M826 70v5M789 90v3", GOLD, 2.5]),
  );
}
