// What the shop's pages are made of: a heading with the purse, buttons that explain themselves, and dialogs.

/** @import { Holdings } from "./holdings.js" */
/** @import { Message } from "./types.js" */

import { explain, h, number, words } from "../../helpers.js";
import { cardFace, emblem } from "./faces.js";

/** @param {number} amount @param {string} noun */
export const counted = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {number} amount */
export const runes = (amount) => counted(amount, "rune");

/** @param {number} share */
export const percent = (share) => share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 4 });

/** @param {Message} cancelled An `order_cancelled`. */
export const whyCancelled = ({ code }) =>
  `The order was cancelled, and you paid nothing: ${code === "insufficient_runes" ? "you can't afford it" : words(code).toLowerCase()}.`;

/**
 * A button with a tip. One that is off stays within reach, so that its tip can say why.
 * @param {string} key @param {string} label @param {Parameters<typeof explain>[1]} tip @param {() => unknown} act
 * @param {{primary?: boolean, isOff?: boolean}} [look]
 */
export function action(key, label, tip, act, { primary, isOff = false } = {}) {
  const props = { type: "button", class: ["button", primary && "primary"], dataset: { key }, "aria-disabled": isOff };
  return explain(h("button", { ...props, onclick: () => isOff || act() }, label), tip);
}

/**
 * A face for a button, which a screen reader passes over for `label`.
 * @param {import("./holdings.js").Card} card @param {string} label
 */
export const labelledFace = (card, label) =>
  [h("span", { class: "visually-hidden" }, label), h("span", { class: "card-tile-face", "aria-hidden": true }, cardFace(card))];

/** @param {string} title @param {import("../../helpers.js").Child} line @param {Holdings["wallet"]} wallet */
export function heading(title, line, wallet) {
  const held = wallet.held > 0 ? ` Another ${number(wallet.held)} are held for a match's stake.` : "";
  return h("header", { class: "hoard-heading" },
    h("h1", null, title),
    explain(h("a", { class: "purse", href: "#/wallet", dataset: { key: "purse" } }, emblem("seal"), runes(wallet.available)),
      `The runes that you can spend.${held} Your wallet lists what you earned and paid.`),
    h("p", { class: "muted" }, line));
}

/** A row of the shop. @param {Element} icon @param {string} title @param {string} line @param {import("../../helpers.js").Child[]} controls */
export const offer = (icon, title, line, ...controls) =>
  h("section", { class: "panel offer" }, icon, h("div", null, h("h3", null, title), h("p", { class: "muted" }, line)), h("div", { class: "row" }, controls));

/** A modal dialog that leaves the page when it closes. @param {HTMLElement} root @param {string} kind @param {string} label */
export function openDialog(root, kind, label) {
  const opener = document.activeElement?.getAttribute("data-key");
  const dialog = h("dialog", { class: kind, "aria-label": label });
  dialog.addEventListener("close", () => {
    dialog.remove();
    // The page may have been drawn again meanwhile, and then the browser has no element to go back to.
    if (opener) /** @type {HTMLElement | null} */ (root.querySelector(`[data-key="${CSS.escape(opener)}"]`))?.focus();
  });
  root.append(dialog);
  dialog.showModal();
  return dialog;
}
