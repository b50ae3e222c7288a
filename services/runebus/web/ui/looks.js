// An item's look, as it is drawn wherever the item shows.

/** @import { Look } from "../client/types.js" */

/** Each is a CSS `background` in the two colours. @type {Record<string, (ground: string, ink: string) => string>} */
const PATTERNS = {
  plain: (ground, ink) => `linear-gradient(135deg, ${ground} 55%, ${ink})`,
  stripes: (ground, ink) => `repeating-linear-gradient(135deg, ${ground} 0 6px, ${ink} 6px 9px)`,
  checks: (ground, ink) => `repeating-conic-gradient(${ground} 0 25%, ${ink} 0 50%) center / 12px 12px`,
  dots: (ground, ink) => `radial-gradient(${ink} 25%, ${ground} 32%) center / 8px 8px`,
  rays: (ground, ink) => `repeating-conic-gradient(${ground} 0 10deg, ${ink} 10deg 15deg)`,
  diamonds: (ground, ink) => `repeating-conic-gradient(from 45deg, ${ground} 0 25%, ${ink} 0 50%) center / 14px 14px`,
};

/** A value for CSS's `background`, or nothing for an item without a look. @param {Look | null | undefined} look */
export const backgroundOf = (look) => (look ? PATTERNS[look.pattern ?? "plain"]?.(look.colour, look.accent) : undefined);
