// The CSV button that each table and chart has.

/** @import { Cell } from "./csv.js" */
/** @import { Child } from "../ui/dom.js" */

import { h, render } from "../ui/dom.js";
import { refusalText } from "../ui/text.js";
import { asNumber, csvOf, isTime } from "./csv.js";

const KEPT_MS = 60_000;

/** @param {string} name @param {Blob} file */
export function saveFile(name, file) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** A button that says when it is at work, and why it failed.
 * @param {string} label @param {import("../ui/dom.js").Props} props @param {(button: HTMLElement) => Promise<void>} work */
export function downloadButton(label, props, work) {
  const problem = h("span", { class: "ink-red" });
  async function onclick() {
    if (button.ariaDisabled) return;
    [button.ariaDisabled, button.textContent] = ["true", "Preparing…"];
    render(problem);
    try {
      await work(button);
    } catch (error) {
      render(problem, h("span", { role: "alert" }, refusalText(error)));
    }
    [button.ariaDisabled, button.textContent] = [null, label];
  }
  const button = h("button", { type: "button", class: "button", ...props, onclick }, label);
  return h("span", { class: "console-download" }, problem, button);
}

/** @param {string} key Tells it from the page's others. @param {() => Cell[][] | Promise<Cell[][]>} rows With the headings. */
export function csvButton(key, rows) {
  const props = { class: "button console-csv", title: "Download as CSV", dataset: { key: `csv ${key}` } };
  return downloadButton("CSV", props, async (button) => {
    const name = fileName(button);
    saveFile(name, new Blob([csvOf(await rows())], { type: "text/csv" }));
  });
}

/** After the headings that the button stands under. @param {HTMLElement} button */
function fileName(button) {
  const heading = button.closest(".panel")?.querySelector("h2") ?? document.querySelector("h1");
  const titles = [heading, button.closest("figure")?.querySelector("figcaption")].map((each) => each?.textContent);
  const words = titles.join(" ").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["table"];
  return `${[...words.join("-")].slice(0, 80).join("")}.csv`;
}

/** What is read in a cell, without its buttons and what it has folded away. @param {Child} child @returns {string} */
function textOf(child) {
  if (Array.isArray(child)) return child.map(textOf).join("");
  if (!(child instanceof Element)) return child instanceof Node ? (child.textContent ?? "") : child === 0 ? "0" : String(child || "");
  if (child.matches("button, details > :not(summary)")) return "";
  const text = textOf([...child.childNodes]);
  return child.matches("div, p, li, details") ? `\n${text}\n` : text;
}

/** A table as `table` takes it. @param {string[]} headings @param {Child[][]} rows @returns {Cell[][]} */
export function cellsOf(headings, rows) {
  // A player's name, which is always in an element, may look like a day.
  const showsTime = (/** @type {Child} */ child) => !child || isTime(child) || (isTime(textOf(child)) && textOf(child).includes(":"));
  const holdsTimes = headings.map((_, column) => rows.every((row) => showsTime(row[column])));
  /** @param {Child} child @param {number} column @returns {Cell} */
  function cell(child, column) {
    if (typeof child === "number") return child;
    const text = typeof child === "string" ? child : textOf(child).replace(/\n+/g, "\n").replace(/^\n|\n$/g, "");
    if (holdsTimes[column]) return { time: text };
    return headings[column].startsWith("#") ? asNumber(text) : text;
  }
  return [headings.map((text) => text.replace(/^#/, "")), ...rows.map((row) => row.map(cell))];
}
