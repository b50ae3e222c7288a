// Building the DOM. Strings always become text nodes, so nobody's name can become markup.

import "./gestures.js";

/** @typedef {Node | string | number | null | undefined | false | readonly any[]} Child */
/**
 * `class` is a string or a list whose falsy items are skipped. `vars` sets CSS custom properties, with or without
 * their `--`. `onclick` and its like are listeners. The rest are attributes, left out if null or false.
 * @typedef {{[name: string]: any} | null} Props
 */

const SVG = "http://www.w3.org/2000/svg";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Props} [props] @param {Child[]} children
 */
export function h(tag, props, ...children) {
  return fill(document.createElement(tag), props, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Props} [props] @param {Child[]} children
 */
export function s(tag, props, ...children) {
  return fill(document.createElementNS(SVG, tag), props, children);
}

/**
 * Replace the children. If the focus was among them, it moves to the element with the same `data-key`, or else to
 * `root`, so that the keyboard doesn't start again from the top of the page.
 * @param {Element} root @param {Child[]} children
 */
export function render(root, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused !== root && root.contains(focused);
  const key = focused?.getAttribute("data-key");
  const caret = focused instanceof HTMLInputElement ? focused.selectionStart : null;
  root.replaceChildren(...nodes(children));
  if (!hadFocus) return;
  const heir = root.contains(focused) ? focused : key && root.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
  if (heir instanceof HTMLInputElement && caret !== null) heir.setSelectionRange(caret, caret);
  if (!root.contains(document.activeElement) && root instanceof HTMLElement) {
    if (!root.hasAttribute("tabindex")) root.tabIndex = -1;
    root.focus({ preventScroll: true });
  }
}

/** @type {Map<string, Promise<unknown>>} */
const stylesheets = new Map();

/** Load a stylesheet once. Await it at the top of a module to draw nothing unstyled. @param {string | URL} url */
export function useStylesheet(url) {
  const href = new URL(url, location.href).href;
  const loaded =
    stylesheets.get(href) ??
    new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done })));
  stylesheets.set(href, loaded);
  return loaded;
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Wait for an animation, unless nobody wants to see it or can. @param {number} ms @returns {Promise<void>} */
export const pause = (ms) =>
  prefersStillness() || document.hidden ? Promise.resolve() : new Promise((done) => setTimeout(done, ms));

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Props | undefined} props @param {Child[]} children
 */
function fill(element, props, children) {
  for (const [name, value] of Object.entries(props ?? {})) {
    if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, String(value));
    else if (value == null || value === false) continue;
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else if (name === "dataset") for (const [key, item] of given(value)) element.dataset[key] = item;
    else if (name === "vars") {
      for (const [key, item] of given(value)) element.style.setProperty(key.replace(/^(--)?/, "--"), item);
    } else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Record<string, any>} entries */
const given = (entries) => Object.entries(entries).filter(([, value]) => value != null);

/** @param {readonly Child[]} children @returns {(Node | string)[]} */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    return child == null || child === false ? [] : [child instanceof Node ? child : String(child)];
  });
}
