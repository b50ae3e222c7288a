// A tournament in sentences.

/** @import * as Wire from "../../wire.js" */

import { botName, h, nameFrom, number, titleOf } from "../../helpers.js";

export const FORMATS = { swiss: "Swiss", knockout: "Knockout", "round-robin": "Round robin" };
const LIST = new Intl.ListFormat("en-GB");
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const ENDINGS = { one: "st", two: "nd", few: "rd" };
/** @type {[number, string][]} */
const SPANS = [[604800, "week"], [86400, "day"], [3600, "hour"], [60, "minute"], [1, "second"]];

/** @param {number} count @param {string} one */
export const counted = (count, one) => `${number(count)} ${one}${count === 1 ? "" : "s"}`;

/** @param {number} place */
export const ordinal = (place) => `${number(place)}${ENDINGS[ORDINALS.select(place)] ?? "th"}`;

/** @param {number} seconds */
export function span(seconds) {
  const [length, unit] = SPANS.find(([each]) => seconds % each === 0) ?? SPANS[4];
  return counted(seconds / length, unit);
}

/** @param {number} at */
export const when = (at) => new Date(at).toLocaleString("en-GB", { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/** 2.5 becomes "2½". @param {number} points */
export const score = (points) => `${Math.floor(points) || (points % 1 ? "" : 0)}${["", "¼", "½", "¾"][(points % 1) * 4]}`;

/** @param {Wire.Bundle} bundle @param {Wire.Names} called */
export function bundleText({ currencies = {}, items = {}, packs = {} }, called) {
  return LIST.format([
    ...Object.entries(currencies).map(([id, amount]) => amountText(amount, id, called)),
    ...Object.entries(items).map(([id, count]) => (called.items?.[id] ?? id) + (count > 1 ? ` ×${number(count)}` : "")),
    ...Object.entries(packs).map(([id, count]) => counted(count, `${called.packs?.[id] ?? id} pack`)),
  ]);
}

/** @param {number} amount @param {string} currency @param {Wire.Names} called */
export const amountText = (amount, currency, called) =>
  currency === "runes" ? counted(amount, "rune") : `${number(amount)} ${called.currencies?.[currency] ?? currency}`;

/** @param {Wire.PrizeAwarded} prize @param {Wire.Names} called */
export function prizeText({ amount, currency, bundle }, called) {
  const currencies = { ...bundle.currencies };
  if (amount) currencies[currency] = (currencies[currency] ?? 0) + amount;
  return bundleText({ ...bundle, currencies }, called);
}

/** A bot is told from others of its kind by its number. @param {Wire.TournamentPage} page */
export function namerOf({ names, tournament }) {
  return (/** @type {string} */ actor) => {
    const [, bot, own] = /^bot\.(.+)\.(\d+)$/.exec(actor) ?? [];
    return bot ? `${botName(bot, tournament.game)} ${own}` : nameFrom(names, actor);
  };
}

/** @param {Wire.TournamentSummary} tournament @param {number} round */
export function roundName({ format, round_count }, round) {
  return (format === "knockout" && ["Final", "Semi-finals", "Quarter-finals"][round_count - round]) || `Round ${round}`;
}

/** @param {Wire.TournamentSummary} tournament */
export const subtitle = ({ game, format, entrants }) => `${titleOf(game)} · ${FORMATS[format]} · ${counted(entrants, "entrant")}`;

/** @param {Wire.TournamentSummary} tournament */
export function stage({ status, starts_at, ended_at, max_entrants, round, round_count }) {
  if (status === "running") return `Round ${Math.max(round, 1)} of ${round_count}`;
  if (ended_at) return `Ended ${when(ended_at)}`;
  return starts_at ? `Starts ${when(starts_at)}` : `Starts at ${counted(max_entrants, "entrant")}, or when the organiser says`;
}

/** @param {Wire.TournamentSummary} tournament */
export function statusBadge({ status }) {
  const [text, look] = {
    registering: ["Open", "good"],
    checking_in: ["Check-in", "gold"],
    running: ["Playing", "gold"],
    finished: ["Finished", ""],
    cancelled: ["Cancelled", "bad"],
  }[status];
  return h("span", { class: ["badge", look] }, text);
}
