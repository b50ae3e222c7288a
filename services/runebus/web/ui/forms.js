// Panels, forms and dialogs.

/** @import { Child, Props } from "./dom.js" */

import { h, render } from "./dom.js";
import { refusalText } from "./text.js";

/** @param {string} title @param {Child[]} children */
export const panel = (title, ...children) =>
  h("section", { class: "panel", "aria-label": title }, h("h2", null, title), children);

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", { class: "field" }, h("span", null, label), control);

/** @param {string} label @param {HTMLInputElement} box */
export const check = (label, box) => h("label", { class: "check" }, box, label);

/** @param {string} key @param {string} label @param {() => unknown} onclick @param {{primary?: boolean, disabled?: boolean}} [look] */
export function button(key, label, onclick, { primary, disabled } = {}) {
  return h("button", { type: "button", class: ["button", primary && "primary"], dataset: { key }, disabled, onclick }, label);
}

/** @param {boolean} checked */
export const checkbox = (checked) => h("input", { type: "checkbox", checked });

/** @param {readonly (readonly [string | number, string])[]} choices @param {unknown} [chosen] @param {Props} [props] */
export function select(choices, chosen, props) {
  return h(
    "select",
    props,
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/**
 * A form that says in place why `submit` failed.
 * @param {string} action @param {() => Promise<unknown>} submit @param {Child} fields @param {Child} [otherButtons]
 */
export function form(action, submit, fields, otherButtons) {
  const problem = h("p", { role: "alert" });
  const submitter = h("button", { class: "button primary" }, action);
  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (submitter.ariaDisabled) return;
    submitter.ariaDisabled = "true";
    render(problem);
    try {
      await submit();
    } catch (error) {
      render(problem, refusalText(error));
    }
    submitter.ariaDisabled = null;
  }
  return h("form", { class: "form", onsubmit }, fields, problem, h("div", { class: "row" }, otherButtons, submitter));
}

/**
 * A form in a modal dialog, which closes once `submit` has worked, and goes when `root` does.
 * @param {HTMLElement} root @param {string} title @param {string} action
 * @param {() => Promise<unknown>} submit @param {Child} fields
 */
export function openDialog(root, title, action, submit, fields) {
  const back = h("button", { class: "button", type: "button", onclick: () => dialog.close() }, "Back");
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", null, title),
    form(action, () => submit().then(() => dialog.close()), fields, back),
  );
  root.append(dialog);
  dialog.showModal();
}
