// A question before something that is costly, or can't be taken back.

import { h } from "./dom.js";

/**
 * Resolves to whether the player went ahead. Going back has the focus, and Escape or leaving the page does the same.
 * @param {string} question @param {import("./dom.js").Child} detail What it will cost or change.
 * @param {string} action The words on the button that goes ahead. @param {{back?: string}} [options]
 * @returns {Promise<boolean>}
 */
export function askFirst(question, detail, action, { back = "Back" } = {}) {
  const opener = document.activeElement?.getAttribute("data-key");
  const dialog = h("dialog", { role: "alertdialog", "aria-label": question });
  document.body.append(dialog);
  return new Promise((resolve) => {
    const leave = () => answer(false);
    /** @param {boolean} isYes */
    function answer(isYes) {
      removeEventListener("hashchange", leave);
      dialog.onclose = null;
      dialog.close();
      dialog.remove();
      // The page may have been drawn again meanwhile, and then the browser has no element to go back to.
      if (opener) /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${CSS.escape(opener)}"]`))?.focus();
      resolve(isYes);
    }
    addEventListener("hashchange", leave);
    dialog.onclose = leave;
    dialog.append(
      h("h2", null, question),
      h("div", { class: "form" },
        detail ? h("div", null, detail) : null,
        h("div", { class: "row" },
          h("button", { type: "button", class: "button", autofocus: true, onclick: leave }, back),
          h("button", { type: "button", class: "button primary", onclick: () => answer(true) }, action))),
    );
    dialog.showModal();
  });
}
