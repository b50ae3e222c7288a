// What a game's view and a service's pages may use. They import it as "../../helpers.js".

/** @typedef {import("../client/runebus.js").RunebusClient} RunebusClient */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./extensions.js").App} App */
/** @typedef {import("./extensions.js").Mount} Mount */
/** @typedef {import("./extensions.js").Play} Play */
/** @typedef {import("./extensions.js").MatchEnd} MatchEnd */

export * from "./ask.js";
export * from "./dom.js";
export * from "./explain.js";
export * from "./first-match.js";
export * from "./follow.js";
export * from "./forms.js";
export * from "./games.js";
export * from "./links.js";
export * from "./lists.js";
export * from "./looks.js";
export * from "./memory.js";
export * from "./names.js";
export * from "./ranking.js";
export * from "./server-time.js";
export * from "./text.js";
export { fillSlot, hasSlot, lazy } from "./extensions.js";
export { GATEWAY, SITE } from "./site.js";
