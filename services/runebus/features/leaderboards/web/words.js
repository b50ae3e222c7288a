// A board's terms in sentences.

/** @import * as Wire from "../../wire.js" */

import { number } from "../../helpers.js";

/** @param {number} at */
const timeOf = (at) => new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** @param {Wire.BoardView} board @param {Wire.PeriodView} period */
export function titleOfPeriod({ ladder, present }, { number: count, starts, ends }) {
  if (ladder) return `Season ${count}`;
  if (starts === present?.starts) return ends ? "This period" : "All time";
  return ends ? `Until ${timeOf(ends)}` : `From ${timeOf(starts)}`;
}

/** @param {{starts: number, ends: number | null, final: boolean}} period @param {number} now */
export function timesText({ starts, ends, final }, now) {
  if (now < starts) return `It begins on ${timeOf(starts)}, your time.`;
  if (!ends) return "It has no end.";
  if (now < ends && !final) return `It ends on ${timeOf(ends)}, your time.`;
  return `It ended on ${timeOf(ends)}, your time. ${final ? "The ranks are final." : "The last scores are being counted."}`;
}

/** @param {number} first @param {number} last */
export const ranksText = (first, last) => (first === last ? `Rank ${number(first)}` : `Ranks ${number(first)} to ${number(last)}`);

/** @param {Wire.TrophyReset | null} reset */
export function resetText(reset) {
  const { keep_percent = 100, above = 0 } = reset ?? {};
  if (keep_percent === 100) return "You keep all your trophies for the next season.";
  if (!above) return keep_percent ? `You then keep ${keep_percent}% of your trophies.` : "Everybody then starts again with no trophies.";
  return `You then keep your trophies up to ${number(above)}${keep_percent ? `, and ${keep_percent}% of the rest` : ""}.`;
}

/** @param {Wire.BoardView} board */
export function scoringText({ score, order }) {
  const counted = { best: "Your best score counts", sum: "Your scores add up", latest: "Your latest score counts" }[score];
  return `${counted}, and the ${order} is first.`;
}
