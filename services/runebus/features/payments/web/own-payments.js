// What the player has bought for real money, if anything.

/** @import * as Wire from "../../wire.js" */

import { h, panel, render } from "../../helpers.js";
import { priceOf, productOf, statusOf } from "./words.js";

const PAGE = 10;

/** @param {HTMLElement} root @param {{client: {get(path: string, query: any): Promise<any>}}} context */
export async function mount(root, { client }) {
  const list = h("ul");
  const more = h("button", { type: "button", class: "button", onclick: load }, "Show earlier payments");
  /** @type {number | null} */
  let before = null;

  async function load() {
    more.disabled = true;
    try {
      /** @type {Wire.PaymentPage} */
      const { payments, next } = await client.get("/v1/payments", { before, limit: PAGE });
      list.append(...payments.map(line));
      [before, more.hidden] = [next, next === null];
    } finally {
      more.disabled = false;
    }
  }

  await load();
  if (list.children.length) render(root, panel("Your payments", list, more));
}

/** @param {Wire.ListedPayment} listed */
function line({ at, payment }) {
  const day = new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });
  const price = priceOf(payment);
  return h("li", null, h("p", null, h("b", null, productOf(payment)), `${price && ` for ${price}`} on ${day}. ${statusOf(payment)}.`));
}
