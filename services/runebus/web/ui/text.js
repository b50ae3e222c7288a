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
