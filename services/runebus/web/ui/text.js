// Text for people: the server's styled spans, and names made from identifiers.

import { h } from "./dom.js";

/** `[text, style]` spans as elements. @param {readonly (readonly [string, string])[]} styled */
export function spans(styled) {
  return styled.map(([text, style]) => {
    const words = style.replaceAll("on ", "on-").replaceAll("bright_", "").split(" ");
    return style ? h("span", { class: words.map((word) => `ink-${word}`) }, text) : text;
  });
}

/** "end_turn" becomes "End turn". @param {string} identifier */
export function words(identifier) {
  const spaced = identifier.replaceAll("_", " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** 61,000 ms become "1:01", and there are hours or days if need be. @param {number} ms */
export function clock(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds >= 86400) return `${Math.floor(seconds / 86400)} d ${Math.floor(seconds / 3600) % 24} h`;
  const padded = (/** @type {number} */ number) => String(Math.floor(number) % 60).padStart(2, "0");
  const lead = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${padded(seconds / 60)}`;
  return `${lead}:${padded(seconds)}`;
}

/** With a plus or a true minus. @param {number} number */
export const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toLocaleString("en")}`;

/** With commas between the thousands. @param {number} amount */
export const number = (amount) => amount.toLocaleString("en");

/** With a capital and a full stop. @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?…]$|^$/.test(text) ? "" : ".");
}

// The server tells a program which command and which field: `save_deck: name: expected text …, not ""`.
const MALFORMED = /^(?:[a-z0-9_]+: )*?(?:([\w.[\]-]+): expected (.+?)(?:, not (.*))?|(?:[\w.[\]-]+: )?`(\w+)` is missing; .*)$/s;

/** Any refusal or failure as a sentence for a player. @param {unknown} error */
export function refusalText(error) {
  const message = String(/** @type {{message?: string} | null} */ (error)?.message ?? error ?? "something went wrong");
  const [isMalformed, path, wanted, given, missing] = MALFORMED.exec(message) ?? [];
  if (!isMalformed) return sentence(message);
  const field = ((missing ?? path).replace(/\[\d+\]/g, "").split(".").at(-1) ?? "").replaceAll("_", " ");
  if (missing || given === '""' || given === "null") return `The ${field} can't be left empty.`;
  return `${path.endsWith("]") ? "Each of the" : "The"} ${field} must be ${wanted.replace(/^text of /, "")}.`;
}
