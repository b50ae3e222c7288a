// Loads the services' play.js or console.js, and keeps their pages and slots. See docs/services/pages.md.

/** @import * as Wire from "../client/types.js" */
/** @import { Visit } from "../console/parts.js" */

import { RunebusError } from "../client/runebus.js";
import { h, render } from "./dom.js";
import installed from "./installed.js";

/**
 * @typedef {object} App
 * @property {import("../client/runebus.js").RunebusClient} client Logged in, as a guest if need be.
 * @property {string} actor
 * @property {string[]} params The parts of the address after the page's name.
 * @property {AbortSignal} session Aborts when the login changes, or its socket is closed for good.
 * @property {(hash: string) => void} navigate
 * @property {(text: string) => void} toast
 */
/** A function that undoes the drawing, if anything needs undoing. @typedef {void | (() => void)} Stop */
/**
 * @template Context
 * @template [Subject=void]
 * @typedef {(root: HTMLElement, context: Context, subject: Subject) => Stop | Promise<Stop>} Draw
 */
/** @typedef {Draw<App>} Mount */
/**
 * @template Context
 * @typedef {{mount: Draw<Context>, label?: string, order?: number}} PageEntry
 */
/** @typedef {{stream: string, match: Wire.MatchFacts, nameOf: (actor: string) => string}} MatchEnd */
/**
 * What play.js exports by default.
 * @typedef {object} Play
 * @property {Record<string, PageEntry<App>>} [pages]
 * @property {{
 *   header?: Mount, banner?: Mount, lobby?: Mount, ownMatches?: Mount, gameCard?: Draw<App, Wire.GameFacts>,
 *   result?: Draw<App, MatchEnd>, resultActions?: Draw<App, MatchEnd>, matchSide?: Draw<App, MatchEnd>,
 * } & Record<string, Draw<App, any>>} [slots]
 */
/**
 * What console.js exports by default.
 * @typedef {object} Console
 * @property {Record<string, PageEntry<Visit> & {analysts?: boolean, support?: boolean, under?: string}>} [pages]
 * @property {{player?: Draw<Visit, string>, playerSummary?: Draw<Visit, string>, stats?: Draw<Visit, any>} & Record<string, Draw<Visit, any>>} [slots]
 */

const WAIT_MS = 5000;
const DEFAULT_ORDER = 100;

/** In the gateway's order, with null for one that hasn't loaded. @type {Map<string, Play | Console | null>} */
const services = new Map();

/**
 * A script that fails is left out. One that is slow isn't waited for, and `onLate` is called if it comes.
 * @param {"play.js" | "console.js"} script @param {() => void} onLate
 */
export async function loadServices(script, onLate) {
  let isLate = false;
  const names = Object.keys(installed.services).filter((name) => installed.services[name].includes(script));
  const loading = names.map(async (name) => {
    services.set(name, null);
    try {
      services.set(name, checked((await import(`./services/${name}/${script}`)).default));
    } catch (error) {
      return console.error(`The ${script} of the service ${name} is left out:`, error);
    }
    if (isLate) onLate();
  });
  await Promise.race([Promise.all(loading), new Promise((done) => setTimeout(done, WAIT_MS))]);
  isLate = true;
}

/** @param {any} value @returns {Play | Console} */
function checked(value) {
  if (value?.constructor !== Object) throw new TypeError("it must `export default { pages, slots }`");
  const unknown = Object.keys(value).find((key) => key !== "pages" && key !== "slots");
  if (unknown) throw new TypeError(`it exports "${unknown}", and may have only "pages" and "slots"`);
  for (const [name, page] of Object.entries(value.pages ?? {})) {
    if (!/^[a-z][a-z0-9_-]*$/.test(name)) throw new TypeError(`a page's name is a-z, 0-9, _ and -, not "${name}"`);
    if (typeof page?.mount !== "function") throw new TypeError(`its page "${name}" has no function \`mount\``);
  }
  for (const [name, draw] of Object.entries(value.slots ?? {})) {
    if (typeof draw !== "function") throw new TypeError(`its slot "${name}" is not a function`);
  }
  return value;
}

/**
 * The host's own pages and the services', in the navigation's order. Of two with one name, the first keeps it.
 * @template {PageEntry<any>} Entry
 * @param {Record<string, Entry>} own @returns {Map<string, Entry>}
 */
export function allPages(own) {
  const pages = new Map(Object.entries(own));
  for (const [service, extension] of services) {
    for (const [name, page] of Object.entries(extension?.pages ?? {})) {
      if (pages.has(name)) console.error(`The page "${name}" of the service ${service} is left out: its name is taken.`);
      else pages.set(name, page);
    }
  }
  return new Map([...pages].sort(([, a], [, b]) => (a.order ?? DEFAULT_ORDER) - (b.order ?? DEFAULT_ORDER)));
}

/** Whether any service draws in this slot. @param {string} slot */
export const hasSlot = (slot) => [...services.values()].some((extension) => extension?.slots?.[slot]);

/**
 * Let each service draw at the end of `root`. One that fails says so in its own place, and the others carry on.
 * @param {string} slot @param {HTMLElement} root @param {App | Visit} context @param {unknown} [subject]
 * @returns {{drawn: Promise<unknown>, stop: () => void}} `stop` undoes it all, even before it is `drawn`.
 */
export function fillSlot(slot, root, context, subject) {
  const fillings = [...services].flatMap(([service, extension]) => {
    const draw = /** @type {Draw<any, any> | undefined} */ (extension?.slots?.[slot]);
    if (!draw) return [];
    const node = root.appendChild(h("div", { class: "slot", dataset: { service } }));
    const drawn = (async () => draw(node, context, subject))().catch((error) => {
      if (!(error instanceof RunebusError)) console.error(`The slot "${slot}" of the service ${service} failed:`, error);
      render(node, h("p", { class: "muted", role: "alert" }, `Part of ${service} can't be shown: ${error?.message}`));
    });
    return [{ node, drawn }];
  });
  function stop() {
    for (const { node, drawn } of fillings) {
      node.remove();
      drawn.then(undo);
    }
  }
  return { drawn: Promise.all(fillings.map(({ drawn }) => drawn)), stop };
}

/** Call what a page or a slot returned. Its failure mustn't keep the next page from showing. @param {unknown} stop */
export function undo(stop) {
  try {
    if (typeof stop === "function") stop();
  } catch (error) {
    reportError(error);
  }
}

/**
 * A `mount` whose module is fetched only when it is first needed.
 * @template Context, Subject
 * @param {() => Promise<{mount: Draw<Context, Subject>}>} load @returns {Draw<Context, Subject>}
 */
export const lazy = (load) => async (root, context, subject) => (await load()).mount(root, context, subject);
