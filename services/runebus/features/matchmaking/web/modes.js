// Matches' modes and gains, in words.

import { signed } from "../../helpers.js";

/** @type {Record<string, string>} */
export const MODES = { casual: "Casual", ladder: "Ladder", private: "Friendly", bot: "Practice" };

/** What moved, and nothing else. @param {import("../../wire.js").PastMatch["result"]} result */
export function gainsOf({ trophies_change, runes, loot }) {
  const changes = Object.entries({ trophies: trophies_change, runes, "runes of loot": loot });
  return changes.flatMap(([name, change]) => (change ? `${signed(change)} ${name}` : []));
}
