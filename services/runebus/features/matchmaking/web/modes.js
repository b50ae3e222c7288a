// Matches' modes and gains, in words.

import { signed } from "../../helpers.js";
import { moneyOf, potResult } from "./pots.js";

/** @type {Record<string, string>} */
export const MODES = { casual: "Casual", ladder: "Ladder", private: "Friendly", bot: "Practice" };

/**
 * A function that says what moved in each of these matches, and nothing else.
 * @param {import("./pots.js").Client} client @param {import("../../wire.js").PastMatch[]} matches
 */
export async function gainsIn(client, matches) {
  const money = matches.some(({ result }) => result.pot) && (await moneyOf(client));
  return (/** @type {import("../../wire.js").PastMatch["result"]} */ { trophies_change, runes, loot, pot }) => {
    const changes = Object.entries({ trophies: trophies_change, runes: pot ? 0 : runes, "runes of loot": loot });
    const moved = changes.flatMap(([name, change]) => (change ? `${signed(change)} ${name}` : []));
    return pot && money ? [...moved, potResult(pot, money)] : moved;
  };
}
