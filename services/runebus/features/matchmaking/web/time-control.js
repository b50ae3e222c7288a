// Choosing a match's time control, and saying what it is.

import { explain, field, select } from "../../helpers.js";

/** @typedef {{seconds: number, increment_seconds: number}} TimeBank */

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const TURNS = [30, 90, 5 * MINUTE, HOUR, DAY, 3 * DAY, 7 * DAY];
/** @type {TimeBank[]} */
const BANKS = [
  { seconds: 3 * MINUTE, increment_seconds: 2 },
  { seconds: 10 * MINUTE, increment_seconds: 5 },
  { seconds: 30 * MINUTE, increment_seconds: 20 },
  { seconds: 3 * DAY, increment_seconds: 12 * HOUR },
  { seconds: 14 * DAY, increment_seconds: DAY },
];

/** In the largest unit that divides it: "90 seconds", "3 days". @param {number} seconds */
function duration(seconds) {
  const [unit, size] = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE }).find(([, size]) => seconds % size === 0) ?? ["second", 1];
  return (seconds / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

/** @param {TimeBank} bank */
const bankInWords = ({ seconds, increment_seconds: more }) => `${duration(seconds)} each${more ? `, plus ${duration(more)} a turn` : ""}`;

/** @param {import("./profile.js").Terms} terms */
export function timeInWords({ turn_seconds: turn, bank }) {
  return [bank && bankInWords(bank), turn && `${duration(turn)} for a turn`].filter(Boolean).join(" · ");
}

/** In the player's own time zone: "Tuesday 14:05". @param {number} at */
export const dayAndTime = (at) => new Date(at).toLocaleString("en-GB", { weekday: "long", hour: "2-digit", minute: "2-digit" });

/** `read` gives an invitation's fields. With neither chosen, the server's own time control applies. */
export function timeFields() {
  const turn = select([["", "The usual"], ...TURNS.map((each) => /** @type {const} */ ([each, duration(each)]))]);
  const bank = select([["", "None"], ...BANKS.map((each, i) => /** @type {const} */ ([i, bankInWords(each)]))]);
  bank.addEventListener("change", () => (turn.options[0].text = bank.value ? "No limit" : "The usual"));
  return {
    nodes: [
      field("Time for a turn", explain(turn, "How long each turn may take. With a day or more, nobody needs to stay at the table.")),
      field("Bank of time", explain(bank, "Each player's time for the whole match, as on a chess clock.")),
    ],
    read: () => ({ turn_seconds: Number(turn.value) || undefined, bank: bank.value ? BANKS[Number(bank.value)] : undefined }),
  };
}
