// Makes a subscription's deltas whole again.

/** @import * as Wire from "./types.js" */

/**
 * The update with its `view` and its other parts. It takes over the objects of `before`, the whole update before it.
 * @param {Wire.Update | undefined} before @param {Wire.Update} update @returns {Wire.Update}
 */
export function whole(before, { patch, parts_patch, ...update }) {
  if (!before) return update;
  const { type, stream, version, at, events, narration, subscription, view, ...parts } = before;
  if (patch) update.view = applied(view, patch);
  return parts_patch ? { ...update, ...applied(parts, parts_patch) } : update;
}

/**
 * The gateway only adds, removes and replaces, and never the whole document.
 * @param {any} document @param {readonly Wire.PatchOperation[]} patch
 */
function applied(document, patch) {
  for (const { op, path, value } of patch) {
    const [, ...keys] = path.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    if (keys.includes("__proto__") || keys.includes("constructor")) throw new TypeError(`a patch may not change ${path}`);
    const parent = keys.slice(0, -1).reduce((node, key) => node[key], document);
    const last = keys[keys.length - 1];
    if (Array.isArray(parent)) parent.splice(Number(last), op === "add" ? 0 : 1, ...(op === "remove" ? [] : [value]));
    else if (op === "remove") delete parent[last];
    else parent[last] = value;
  }
  return document;
}
