// CSV that a spreadsheet opens with text as text and numbers as numbers, by the rule of analytics/spreadsheet.py.

/** @typedef {string | number | null | {time: string}} Cell */

const FORMULA = /^[\s\x1c-\x1f\x85'"=+\-@#\uff1d\uff0b\uff0d\uff20]/;
const PART_OF_VALUE = /[\p{Nd}\s\x1c-\x1f\x85.,:/%$€£¥()+\-etz]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m?/giu;
const TIME = /^\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?$/;

/** An apostrophe goes before what a spreadsheet would take for a formula, a number, a date or a truth. @param {string} text */
export function keepAsText(text) {
  const isValue = /^(true|false)$/i.test(text) || (/\p{Nd}/u.test(text) && !text.replace(PART_OF_VALUE, ""));
  return FORMULA.test(text) || isValue ? `'${text}` : text;
}

/** @param {unknown} text */
export const isTime = (text) => typeof text === "string" && TIME.test(text);

/** What a column of numbers shows, such as "−1,234" or "12.5%", as a number. Other text stays. @param {string} text */
export function asNumber(text) {
  const [isNumber, digits, percent] = /^([+-]?\d[\d,]*(?:\.\d+)?)(%)?$/.exec(text.replace("−", "-")) ?? [];
  if (!isNumber) return text === "–" ? null : text;
  return Number(digits.replaceAll(",", "") + (percent ? "e-2" : ""));
}

/** @param {Cell} cell */
function written(cell) {
  if (typeof cell === "number" && Number.isFinite(cell)) return String(cell);
  const text = cell === null ? "" : typeof cell === "object" ? cell.time : keepAsText(String(cell));
  // Quoted, text can't be split at a semicolon or a tab into a cell that starts a formula.
  return `"${text.replaceAll('"', '""')}"`;
}

/** Without the byte order mark, Excel reads UTF-8 as the local code page. @param {Cell[][]} rows With the headings. */
export const csvOf = (rows) => `\ufeff${rows.map((row) => `${row.map(written).join(",")}\r\n`).join("")}`;
