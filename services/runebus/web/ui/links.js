// A link to hand to a friend.

import { h } from "./dom.js";
import { GATEWAY } from "./site.js";

/** @param {import("./extensions.js").App} app @param {string} label @param {string} address The part after `#/`. */
export function linkToShare({ toast }, label, address) {
  const link = `${GATEWAY}#/${address}`;
  const field = h("input", { readonly: true, value: link, "aria-label": label, dataset: { key: "link" } });
  async function copy() {
    field.select();
    // There is no clipboard over plain HTTP.
    if (!navigator.clipboard) return toast("The link is selected: copy it from there.");
    await navigator.clipboard.writeText(link);
    toast("The link is copied.");
  }
  const button = h("button", { class: "button primary", dataset: { key: "copy" }, onclick: copy }, "Copy link");
  return h("div", { class: "row shared-link" }, field, button);
}
