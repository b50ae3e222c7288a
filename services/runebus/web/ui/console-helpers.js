// The console's tables, forms and charts. A service's console.js imports them as "../../console-helpers.js".

/** @typedef {import("./extensions.js").Console} Console */

export * from "../console/charts.js";
export * from "../console/parts.js";
