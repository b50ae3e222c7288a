// In the console: a player's payments, each with its refund.

/** @import * as Wire from "../../wire.js" */
/** @import { Visit } from "../../console-helpers.js" */

import { actionButton, pagedTable, panel, when } from "../../console-helpers.js";
import { fillSlot, h, render } from "../../helpers.js";
import { revenuePanel } from "./revenue.js";
import { priceOf, productOf, statusOf } from "./words.js";

/** @type {import("../../console-helpers.js").Console} */
export default { slots: { player: showPayments, stats: (root, _, stats) => render(root, stats.payments.map(revenuePanel)) } };

/** @param {HTMLElement} root @param {Visit} visit @param {string} actor */
async function showPayments(root, visit, actor) {
  const headings = ["Product", "#Price", "Status", "Transaction", "When", "Action"];
  /** @type {Wire.ActionSummary[]} */
  const actions = await visit.client.get("/v1/operator/actions", { about: "transaction" });
  const mayRefund = actions.some(({ name }) => name === "refund_payment");
  const lines = await pagedTable(headings, "This player has made no payments.", async (before) => {
    /** @type {Wire.PaymentPage} */
    const { payments, next } = await visit.client.get(`/v1/operator/players/${encodeURIComponent(actor)}/payments`, { before, limit: 20 });
    const rows = payments.map(({ at, payment }) => [
      productOf(payment),
      priceOf(payment),
      [statusOf(payment), shortfall(visit, payment)],
      h("span", { class: "console-wrap" }, `${payment.provider} ${payment.transaction}`),
      when(at),
      mayRefund && ["delivered", "disputed", "partly_refunded"].includes(payment.status) && actionButton(visit, "refund_payment", "Refund", payment.id),
    ]);
    return { rows, next };
  });
  render(root, panel("Payments", lines));
}

/** @param {Visit} visit @param {Wire.PaymentView} payment */
function shortfall(visit, { shortfall: bundle }) {
  if (!Object.keys(bundle).length) return null;
  const drawn = h("div");
  fillSlot("bundle", drawn, visit, { bundle });
  return [h("div", { class: "muted" }, "Already gone, and so not taken back:"), drawn];
}
