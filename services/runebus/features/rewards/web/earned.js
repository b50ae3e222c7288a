// On the console's Analytics page: which rewards players earn.

/** @import * as Wire from "../../wire.js" */

import { number, panel, table } from "../../console-helpers.js";
import { words } from "../../helpers.js";

/** @param {Wire.RewardTotal[]} rewards */
export function earnedPanel(rewards) {
  const rows = rewards.map(({ source, name, earned, players, runes, revoked }) => [
    name ?? `All ${source}s`,
    words(source),
    ...[earned, players, runes, revoked].map(number),
  ]);
  return rewards.length > 0 && panel("Rewards", table(["Reward", "Source", "#Earned", "#Players", "#Runes", "#Taken back"], rows));
}
