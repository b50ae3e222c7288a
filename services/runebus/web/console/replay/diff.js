// What changed between two JSON values.

/** @typedef {{path: string, before: unknown, after: unknown}} Difference Undefined stands for absent. */

/** @param {unknown} value @returns {value is Record<string, any>} */
const isContainer = (value) => typeof value === "object" && value !== null;

/** The ids of a list whose items each have their own, or null. @param {any[]} list */
function idsOf(list) {
  const ids = list.map((item) => item?.id);
  return ids.every((id) => id != null && !isContainer(id)) && new Set(ids).size === ids.length ? ids.map(String) : null;
}

/** @param {any} before @param {any} after @returns {Generator<Difference>} */
export function* differences(before, after, path = "") {
  if (!isContainer(before) || !isContainer(after) || Array.isArray(before) !== Array.isArray(after)) {
    if (before !== after) yield { path, before, after };
  } else if (Array.isArray(before) && Array.isArray(after)) {
    yield* inLists(before, after, path);
  } else {
    const [old, now] = [before, after].map((each) => new Map(Object.entries(each)));
    for (const key of new Set([...old.keys(), ...now.keys()])) {
      yield* differences(old.get(key), now.get(key), path ? `${path}.${key}` : key);
    }
  }
}

/** @param {any[]} before @param {any[]} after @param {string} path @returns {Generator<Difference>} */
function* inLists(before, after, path) {
  const [oldIds, newIds] = [idsOf(before), idsOf(after)];
  if (oldIds && newIds) {
    // By id, or the loss of a list's first item would change all the others.
    const old = new Map(oldIds.map((id, place) => [id, before[place]]));
    const now = new Map(newIds.map((id, place) => [id, after[place]]));
    for (const id of new Set([...oldIds, ...newIds])) yield* differences(old.get(id), now.get(id), `${path}[id ${id}]`);
    const [was, is] = [oldIds.filter((id) => now.has(id)), newIds.filter((id) => old.has(id))];
    if (was.some((id, place) => id !== is[place])) yield { path: `${path} order`, before: was, after: is };
  } else if (before.length + after.length <= 12 && ![...before, ...after].some(isContainer)) {
    if (JSON.stringify(before) !== JSON.stringify(after)) yield { path, before, after };
  } else {
    // A tail that has only moved along is no change.
    const [old, now] = [[...before], [...after]];
    while (old.length && now.length && JSON.stringify(old.at(-1)) === JSON.stringify(now.at(-1))) {
      old.pop();
      now.pop();
    }
    for (let place = 0; place < Math.max(old.length, now.length); place++) {
      yield* differences(old[place], now[place], `${path}[${place}]`);
    }
  }
}
