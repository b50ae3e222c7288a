// The pieces that the console's pages share.

/** @import { RunebusClient } from "../client/runebus.js" */
/** @import { Child } from "../ui/dom.js" */
/**
 * @typedef {object} Visit
 * @property {RunebusClient} client
 * @property {string} subject What follows the page's name in the hash.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborts when the page is left.
 * @property {(notice: string) => void} refresh Draws the page again, with a notice of what has happened.
 */
/** @typedef {(root: HTMLElement, visit: Visit) => Promise<void | (() => void)>} Page */

import { h, render } from "../ui/dom.js";
import { cellsOf, csvButton } from "./download.js";
import { namesRead } from "./names.js";

const MAX_CSV_ROWS = 10_000;

export const number = (/** @type {number} */ value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
export const when = (/** @type {number} */ ms) => new Date(ms).toLocaleString("sv");

/** @param {unknown} error */
export const failure = (error) =>
  h("p", { class: "console-failure", role: "alert" }, error instanceof Error ? error.message : String(error));

/** @param {string} text @param {string} [tone] */
export const badge = (text, tone) => h("span", { class: ["badge", tone] }, text);

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", { class: "field" }, label, control);

/** @param {string} title @param {Child[]} children */
export const panel = (title, ...children) => h("section", { class: "panel" }, h("h2", null, title), children);

/** @param {[label: string, value: Child][]} entries */
export const figures = (entries) =>
  h(
    "dl",
    { class: "console-figures" },
    entries.map(([label, value]) => h("div", null, h("dt", null, label), h("dd", null, value))),
  );

/** @param {string} name @param {[value: string, label: string][]} options @param {string | null} chosen */
export const select = (name, options, chosen) =>
  h(
    "select",
    { name, dataset: { key: name } },
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** @param {string} page @param {string} [subject] @param {Record<string, string>} [query] */
export function hashFor(page, subject = "", query = {}) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${page}${subject && `/${encodeURIComponent(subject)}`}${search && `?${search}`}`;
}

/** A form whose fields go into the address, so that what it finds can be linked to.
 * @param {string} page @param {string} action @param {Child[]} fields */
export function searchForm(page, action, ...fields) {
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const values = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    const hash = hashFor(page, "", Object.fromEntries(values));
    if (hash === location.hash) dispatchEvent(new Event("hashchange"));
    else location.hash = hash;
  }
  const submit = h("button", { class: "button primary", dataset: { key: "submit" } }, action);
  const form = h("form", { class: "panel console-search", role: "search", onsubmit }, fields, submit);
  return form;
}

/** @param {string} name @param {URLSearchParams} query @param {string} [placeholder] */
export const textInput = (name, query, placeholder) =>
  h("input", {
    name,
    value: query.get(name),
    placeholder,
    maxlength: 200,
    spellcheck: "false",
    dataset: { key: name },
  });

/** @param {"from" | "to"} name @param {URLSearchParams} query */
export const dateInput = (name, query) => h("input", { type: "date", name, value: query.get(name), dataset: { key: name } });

/** The days `from` and `to`, both whole and in the browser's zone, as routes take them. @param {URLSearchParams} query */
export function daysOf(query) {
  /** @param {string} name @param {number} daysLater */
  function start(name, daysLater) {
    const day = new Date(`${query.get(name)}T00:00`);
    return Number.isNaN(day.getTime()) ? null : Math.max(day.setDate(day.getDate() + daysLater), 0);
  }
  return { since: start("from", 0), until: start("to", 1) };
}

/** A table and its CSV button. A heading that starts with "#" is a column of numbers.
 * @param {string[]} headings @param {Child[][]} rows @param {() => Promise<Child[][]>} [everyRow] If it shows only some. */
export function table(headings, rows, everyRow = async () => rows) {
  async function cells() {
    const all = await everyRow();
    await namesRead();
    return cellsOf(headings, all);
  }
  return h("div", { class: "console-table" }, plainTable(headings, rows), csvButton(headings.join(), cells));
}

/** For a chart, which has the button. @param {string[]} headings @param {Child[][]} rows */
export function plainTable(headings, rows) {
  const style = (/** @type {number} */ column) => ({ class: headings[column].startsWith("#") && "number" });
  const labels = headings.map((text) => text.replace("#", ""));
  const head = h(
    "tr",
    null,
    labels.map((text, column) => h("th", { scope: "col", ...style(column) }, text)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      null,
      row.map((cell, column) =>
        h("td", { ...style(column), dataset: { label: labels[column] } }, h("div", null, cell)),
      ),
    ),
  );
  return h(
    "div",
    { class: "console-scroll", tabindex: 0 },
    h("table", { class: "table" }, h("thead", null, head), h("tbody", null, body)),
  );
}

/**
 * A table with a button for more, once its first page has come. It says `empty` only when nothing is left to search.
 * `progress` tells how far a page got that stopped short, and `doubt` why rows may be missing.
 * @param {string[]} headings @param {string} empty
 * @param {(next: any) => Promise<{rows: Child[][], next: unknown, progress?: string, doubt?: string}>} load
 */
export async function pagedTable(headings, empty, load) {
  const root = h("div", { class: "console-paged" });
  /** @type {Child[][]} */
  const rows = [];
  let isLeft = false;
  addEventListener("hashchange", () => (isLeft = true), { once: true });
  /** @param {unknown} from */
  async function extend(from) {
    const { rows: added, next, progress = "", doubt } = await load(from);
    rows.push(...added);
    const goesOn = next !== null && !added.length && !isLeft;
    const state = goesOn ? `Still searching. ${progress}` : progress && `${progress} There may be more before that.`;
    const status = h("p", { class: "muted", role: "status" }, state);
    const onclick = () => {
      if (more.ariaDisabled) return;
      more.ariaDisabled = "true";
      extend(next).catch((error) => ((more.ariaDisabled = null), status.remove(), root.append(failure(error))));
    };
    const more = h("button", { class: "button", dataset: { key: "more" }, onclick }, progress || !rows.length ? "Search on" : "More");
    const nothing = next === null && !doubt && h("p", { class: "muted" }, empty);
    render(root, rows.length ? table(headings, rows, () => withTheRest(next)) : nothing, doubt ? failure(doubt) : null, state ? status : null, next !== null && more);
    if (goesOn) onclick();
  }
  /** @param {unknown} from */
  async function withTheRest(from) {
    const all = [...rows];
    while (from !== null) {
      if (isLeft) throw new Error("the page was left");
      const page = await load(from);
      if (all.push(...page.rows) > MAX_CSV_ROWS) throw new Error(`this list has over ${number(MAX_CSV_ROWS)} rows; narrow the search, or ask an analyst for the whole table`);
      from = page.next;
    }
    return all;
  }
  await extend(null);
  return root;
}

/** JSON that is laid out only once it is opened. @param {Child} summary @param {unknown} value */
export function foldedJson(summary, value) {
  const text = h("pre", { tabindex: 0 });
  const ontoggle = () => (text.textContent ||= JSON.stringify(value, null, 2));
  return h("details", { ontoggle }, h("summary", null, summary), text);
}

/** A unified diff, with its added and removed lines in colour. @param {string} diff */
export function diffText(diff) {
  const ink = (/** @type {string} */ line) =>
    /^(---|\+\+\+) /.test(line) ? "ink-bold" : { "+": "ink-green", "-": "ink-red", "@": "muted" }[line[0]];
  const lines = diff.split("\n").map((line) => h("span", { class: ink(line) }, `${line}\n`));
  return h("pre", { class: "console-diff", tabindex: 0, role: "group", "aria-label": "Changes" }, lines);
}

/** @param {unknown} value @param {number} most */
export function brief(value, most) {
  const text = JSON.stringify(value) ?? "";
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** A command or an event on one line, which opens to all of it. @param {Record<string, any>} whole */
export function message(whole) {
  const { type, ...fields } = whole;
  const rest = Object.keys(fields).length > 0 && h("code", { class: "muted" }, ` ${brief(fields, 90)}`);
  return foldedJson([h("b", null, String(type)), rest], whole);
}

/** A link to a match's step, or to what followed from any other record. @param {string} stream @param {number} version */
export const stepLink = (stream, version) =>
  h(
    "a",
    {
      href: stream.startsWith("match.")
        ? hashFor("match", stream, { at: String(version) })
        : traceHash(`${stream}@${version}`),
    },
    `${stream}@${version}`,
  );

export const traceHash = (/** @type {string} */ name) => hashFor("trace", "", { name });

/** Only an operator may open a trace, so anyone else gets the text alone. @param {RunebusClient} client @param {string} name @param {Child} text */
export const traceLink = (client, name, text) =>
  client.login?.account.role === "operator" ? h("a", { href: traceHash(name) }, text) : text;
