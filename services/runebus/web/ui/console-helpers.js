// The console's tables, forms, charts and actions. A service's console.js imports them as "../../console-helpers.js".

/** @typedef {import("./extensions.js").Console} Console */

export { actionLog, actionPanel } from "../console/action-log.js";
export { actionButton, actionButtons } from "../console/actions.js";
export * from "../console/charts.js";
export { byWhenWhy } from "../console/match-facts.js";
export { actorLink, namesOf, withNames } from "../console/names.js";
export * from "../console/parts.js";
