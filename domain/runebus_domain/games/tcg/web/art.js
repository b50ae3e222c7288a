// A card's picture. Its name and category choose the figure, its id the landscape, and its rarity the halo.

/** @import { Card } from "./types.js" */

import { s } from "../../helpers.js";
import { FIGURES } from "./figures.js";

export const RARITIES = ["common", "uncommon", "rare", "epic", "legendary"];

// Each is "words in the name=figures", and the first that fits wins. One with no words fits any card.
const PEOPLE = [
  "wolf|blaidd|beastman=wolf", "bear=bear", "bat=bat", "dragon=dragon", "octopus=octopus", "sprout=flower",
  "jellyfish=jellyfish", "jar=jar", "mimic=drop", "skelet=spear robe skull", "queen=staff hide circlet",
  "grafted=axe plate crown", "omen=staff hide horns", "troll|imp|demi=club hide horns", "sentinel=halberd plate helm",
  "blade=sabre plate circlet", "sorceress=staff robe circlet", "astrologer|sorcer=staff robe hat", "samurai|yura=sabre plate kasa", "crossbow=bow plate kasa",
  "bandit|finger|patches=dagger robe hood", "prophet|confessor=spear robe hood", "wretch|smith=club hide beard",
  "hero|nepheli=axe hide hair", "warrior=sabre robe veil", "prisoner|mask=dagger robe skull", "merchant|seamster=robe kasa",
  "roderika|fia|melina=robe veil", "knight=spear plate helm", "sellsword=sabre hide helm", "=sword plate helm",
];
const SPELLS = ["flame|fire=flame", "lightning=bolt", "comet|pebble|sling=comet", "arc|slicer=slash", "mist=whirl", "heal|vow=tree", "barrier|law=seal", "=crystal"];
/** @type {Record<string, string[]>} */
const MOTIFS = {
  classes: PEOPLE, npcs: PEOPLE, creatures: PEOPLE, bosses: PEOPLE, spirits: PEOPLE, sorceries: SPELLS, incantations: SPELLS,
  weapons: ["knife|reduvia=dagger", "scimitar|gatana|fang=sabre", "halberd=halberd", "axe=axe", "club=club", "spear=spear",
    "staff=staff", "seal=seal", "bow=bow", "greatsword|claymore=greatsword", "=sword"],
  items: ["pot|grease=jar", "kukri=dagger", "telescope=glass", "key=key", "bell=bell", "seed=seed", "shackle=seal", "=flask"],
  helms: ["hood=hood", "imp=horns", "pumpkin=gourd", "=helm"],
  chest: ["robe=robe", "=plate"],
  shields: ["buckler|shell|brass=buckler", "=shield"],
  ashes: ["spin|stomp|cry=whirl", "thrust=comet", "=slash"],
  talismans: ["erdtree=tree", "seal=seal", "=amulet"],
  ammunition: ["=arrow"], gloves: ["=gauntlet"], legs: ["=boots"], locations: ["wood|step|lake=tree", "=castle"],
};
const HUES = Object.entries({ "fire|flame": 18, "blood|crimson|reduvia": 352, "poison|green|turtle": 115, "cerulean|blue|glint|ice|comet": 200, "gold|lightning|erdtree|heal": 44 });
const ARMS = new Set(["sword", "greatsword", "dagger", "sabre", "spear", "halberd", "axe", "club", "staff", "bow", "arrow", "key", "glass"]);

/** @param {string} words @param {Card} card */
const fits = (words, card) => words.split("|").some((word) => card.name.toLowerCase().includes(word));

/** A figure's paths, in its box of 100 by 100. @param {string} name @param {string} [transform] */
export function figure(name, transform) {
  const paths = (FIGURES[name] ?? []).flatMap((layer) => {
    const cut = layer.indexOf(" ");
    const paint = layer.slice(0, cut).replace("*", ""), d = layer.slice(cut + 1);
    const left = s("path", { class: `paint-${paint}`, d });
    return layer[cut - 1] === "*" ? [left, s("path", { class: `paint-${paint} shaded`, d, transform: "matrix(-1 0 0 1 99.8 0)" })] : [left];
  });
  return s("g", { transform }, ...paths);
}

/** A figure alone, as an icon. @param {string} name @param {number} [hue] */
export function emblem(name, hue = 44) {
  return s("svg", { class: "tcg-emblem", viewBox: "0 0 100 100", "aria-hidden": "true", vars: { "--hue": hue } }, figure(name));
}

/** @param {Card} card */
export function cardArt(card) {
  let seed = card.id % 2147483647;
  const roll = (/** @type {number} */ sides) => (seed = (seed * 48271) % 2147483647) % sides;
  const rank = Math.max(RARITIES.indexOf(card.rarity), 0), category = card.category ?? "";
  const anyHue = roll(360);
  const hue = category === "spirits" ? 175 + roll(50) : (HUES.find(([words]) => fits(words, card))?.[1] ?? anyHue);
  const motif = MOTIFS[category]?.find((each) => fits(each.split("=")[0] ?? "", card)) ?? "=seal";
  const parts = (motif.split("=")[1] ?? "").split(" ");

  const ridge = (/** @type {number} */ y) =>
    `M-30 110${Array.from({ length: 13 }, (_, step) => `L${step * 14 - 30} ${y + roll(14)}`).join("")}V110z`;
  const stars = Array.from({ length: 9 + rank * 5 }, () => `M${roll(140) - 20} ${roll(60)}h.1`).join("");
  const tower = roll(2) ? roll(14) - 8 : 86 + roll(14);
  const rays = Array.from({ length: rank > 1 ? rank * 6 : 0 }, (_, ray) =>
    s("path", { class: "art-ray", d: "M50 44L46-50H54z", transform: `rotate(${(ray * 60) / rank} 50 44)` }));
  const place = (/** @type {string} */ part) => {
    if (ARMS.has(part)) return parts.length > 1 ? "translate(-24 4) rotate(-10 50 90) scale(.95)" : `rotate(${28 + roll(22)} 50 50)`;
    if (category === "helms") return "translate(-20 0) scale(1.4)";
    return category === "chest" ? "translate(0 -28)" : undefined;
  };
  return s("svg", { class: `tcg-art of-${category}`, viewBox: "-10 0 120 100", preserveAspectRatio: "xMidYMid slice", "aria-hidden": "true", vars: { "--hue": hue } },
    ...rays,
    s("path", { class: "art-stars", d: stars }),
    s("circle", { class: "art-halo", cx: 50, cy: 44, r: 30 + rank * 2 }),
    s("path", { class: "art-far", d: `${ridge(62)}M${tower} 80V${38 + roll(14)}l5-10l5 10V80z` }),
    s("path", { class: "art-near", d: ridge(80) }),
    s("g", { class: "art-figure" }, ...parts.map((part) => figure(part, place(part)))));
}
