// The navigation is one row at any width. The links that don't fit go under "More".

import { h, render } from "../ui/dom.js";

/** It returns the function that sets the links. @param {HTMLElement} root */
export function navigationIn(root) {
  const menu = h("div");
  const summary = h("summary", { dataset: { key: "more" } }, "More");
  const more = h("details", null, summary, menu);
  /** @type {HTMLElement[]} */
  let links = [];

  function fit() {
    more.open = false;
    render(root, links);
    if (root.scrollWidth > root.clientWidth) root.append(more);
    menu.replaceChildren();
    for (let kept = links.length; kept > 0 && root.scrollWidth > root.clientWidth; ) menu.prepend(links[--kept]);
    summary.classList.toggle("current", !!menu.querySelector('[aria-current="page"]'));
  }

  let width = 0;
  new ResizeObserver(() => width !== (width = root.clientWidth) && fit()).observe(root);
  document.fonts.addEventListener("loadingdone", fit);
  addEventListener("click", ({ target }) => !summary.contains(/** @type {Node} */ (target)) && (more.open = false));
  more.addEventListener("keydown", ({ key }) => key === "Escape" && ((more.open = false), summary.focus()));
  more.addEventListener("focusout", ({ relatedTarget: next }) => next instanceof Node && !more.contains(next) && (more.open = false));
  return (/** @type {HTMLElement[]} */ given) => ((links = given), fit());
}
