// The navigation is one row at any width. The links that don't fit go under "More".

import { h } from "../ui/dom.js";

/** It returns the function that sets the links. @param {HTMLElement} root */
export function navigationIn(root) {
  const menu = h("div");
  const summary = h("summary", null, "More");
  const more = h("details", null, summary, menu);
  /** @type {HTMLElement[]} */
  let links = [];

  function fit() {
    const focused = document.activeElement;
    more.open = false;
    root.replaceChildren(...links);
    if (root.scrollWidth > root.clientWidth) root.append(more);
    menu.replaceChildren();
    for (let kept = links.length; kept > 0 && root.scrollWidth > root.clientWidth; ) menu.prepend(links[--kept]);
    summary.classList.toggle("current", !!menu.querySelector('[aria-current="page"]'));
    if (focused instanceof HTMLElement && root.contains(focused)) (menu.contains(focused) ? summary : focused).focus({ preventScroll: true });
  }

  let width = 0;
  new ResizeObserver(() => width !== (width = root.clientWidth) && fit()).observe(root);
  document.fonts.addEventListener("loadingdone", fit);
  addEventListener("click", ({ target }) => !summary.contains(/** @type {Node} */ (target)) && (more.open = false));
  more.addEventListener("keydown", ({ key }) => key === "Escape" && ((more.open = false), summary.focus()));
  more.addEventListener("focusout", ({ relatedTarget: next }) => next instanceof Node && !more.contains(next) && (more.open = false));
  return (/** @type {HTMLElement[]} */ given) => ((links = given), fit());
}
