// Makes any element explain itself on hover, focus or touch. There is one tip, and one set of listeners.

/** @import { Child } from "./dom.js" */
/** @typedef {Child | (() => Child | Promise<Child>)} Explanation */

import { h, render } from "./dom.js";

// A pointer that only crosses an element asks nothing of the server.
const HOVER_MS = 200;
// A finger that rests this long is reading, and doesn't press.
const HOLD_MS = 450;
const GAP = 8;

/** @type {WeakMap<Element, Explanation>} */
const explanations = new WeakMap();
// A popover is above a modal dialog too.
const tip = h("div", { id: "tip", class: "tip", role: "tooltip", popover: "manual" });
const removals = new MutationObserver(() => subject?.isConnected || hide());
/** @type {Element | null} */
let subject = null;
let [asked, hovering, touchedAt] = [0, 0, Infinity];
let pressedAt = "";

/**
 * A function is called each time that the tip is wanted, and may give nothing.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Explanation} explanation
 * @param {{focusable?: boolean}} [options] Say false inside a button, or where the arrow keys move the focus.
 */
export function explain(element, explanation, { focusable = true } = {}) {
  explanations.set(element, explanation);
  element.setAttribute("data-explains", "");
  if (focusable && element.tabIndex < 0 && !element.hasAttribute("tabindex")) element.tabIndex = 0;
  return element;
}

/** @param {Event} event */
const subjectOf = ({ target }) => (target instanceof Element ? target.closest("[data-explains]") : null);

/** @param {Element | null} element */
async function show(element) {
  hide();
  if (!element) return;
  const [question, explanation] = [asked, explanations.get(element)];
  const answer = typeof explanation === "function" ? await explanation() : explanation;
  if (question !== asked || !answer || !element.isConnected) return;
  subject = element;
  render(tip, answer);
  (element.closest("dialog") ?? document.body).append(tip);
  tip.showPopover();
  element.setAttribute("aria-describedby", `${element.getAttribute("aria-describedby") ?? ""} tip`.trim());
  removals.observe(document.body, { childList: true, subtree: true });
  place();
}

function place() {
  if (!subject) return;
  const [box, { width, height }] = [subject.getBoundingClientRect(), tip.getBoundingClientRect()];
  const within = (/** @type {number} */ at, /** @type {number} */ room) => `${Math.max(GAP, Math.min(at, room - GAP))}px`;
  tip.style.left = within(box.left + (box.width - width) / 2, document.documentElement.clientWidth - width);
  tip.style.top = within(box.top > height + 2 * GAP ? box.top - height - GAP : box.bottom + GAP, innerHeight - height);
}

function hide() {
  asked += 1;
  clearTimeout(hovering);
  removals.disconnect();
  const others = subject?.getAttribute("aria-describedby")?.replace(/ ?\btip$/, "");
  if (others) subject?.setAttribute("aria-describedby", others);
  else subject?.removeAttribute("aria-describedby");
  subject = null;
  tip.remove();
}

/** @template {keyof WindowEventMap} Type @param {Type} type @param {(event: WindowEventMap[Type]) => unknown} act */
const on = (type, act) => addEventListener(type, act, true);

on("pointerover", (event) => {
  const element = subjectOf(event);
  if (event.pointerType === "touch" || (element && element === subject)) return;
  // What the keyboard asked for stays while a resting pointer is over nothing.
  if (!element && subject?.matches(":focus-visible")) return;
  hide();
  // What is drawn under a pointer that has just pressed wasn't asked about, and its tip would hide the result.
  if (element && pressedAt !== `${event.x} ${event.y}`) hovering = window.setTimeout(show, HOVER_MS, element);
});
on("pointerdown", (event) => {
  const [element, isTouch] = [subjectOf(event), event.pointerType === "touch"];
  pressedAt = `${event.x} ${event.y}`;
  touchedAt = isTouch && element ? event.timeStamp : Infinity;
  if (isTouch || element?.ariaDisabled === "true") show(element);
  else if (element !== subject) hide();
});
on("click", (event) => {
  const wasHeld = event.timeStamp - touchedAt > HOLD_MS && subject !== null;
  touchedAt = Infinity;
  if (!wasHeld) return;
  event.preventDefault();
  event.stopPropagation();
});
on("contextmenu", (event) => touchedAt < Infinity && event.preventDefault());
on("focusin", (event) => event.target instanceof Element && event.target.matches(":focus-visible") && show(subjectOf(event)));
on("focusout", (event) => subject && subjectOf(event) === subject && hide());
on("keydown", (event) => {
  touchedAt = Infinity;
  if (event.key === "Escape") hide();
});
on("scroll", place);
on("resize", place);
