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
