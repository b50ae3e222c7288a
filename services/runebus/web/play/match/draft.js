// What a player has half made in a match, kept in the browser so that a reload loses nothing.

import { recall, remember } from "../../ui/memory.js";

const MATCHES_KEPT = 20;

/** @param {string} stream @param {string} actor @returns {import("../../ui/games.js").Draft} */
export function draftFor(stream, actor) {
  const name = `${actor} ${stream}`;
  /** Read each time, since another tab may have written. @returns {[name: string, key: string, value: unknown][]} */
  const all = () => [recall("drafts")].flat().filter(Array.isArray).map(([match, key, value]) => [match, key, value]);
  const others = () => all().filter(([match]) => match !== name);
  return {
    recall: (key) => all().find(([match, kept]) => match === name && kept === JSON.stringify(key))?.[2] ?? null,
    keep: (key, value) => remember("drafts", [[name, JSON.stringify(key), value], ...others()].slice(0, MATCHES_KEPT)),
    clear: () => remember("drafts", others()),
  };
}
