// The server's promise, the player's own seed, and the receipts with which to check both.

/** @import { ReceiptPage } from "../../wire.js" */
/** @import { Holdings } from "./holdings.js" */

import { explain, h, recall, remember, SITE } from "../../helpers.js";
import { action } from "./controls.js";

/** @param {Holdings} holdings */
export function fairness(holdings) {
  const { actor, client, toast } = holdings.app;
  const typed = recall(`seed.${actor}`), random = Array.from(crypto.getRandomValues(new Uint32Array(3)), (word) => word.toString(36)).join("");
  const seed = h("input", { value: typeof typed === "string" && typed ? typed : random, required: true, maxlength: 64, pattern: "[ -~]+", title: "1 to 64 printable ASCII characters", spellcheck: "false" });
  seed.oninput = () => remember(`seed.${actor}`, seed.value);

  async function download() {
    const receipts = [];
    for (let offset = /** @type {number | null} */ (0); offset !== null; ) {
      /** @type {ReceiptPage} */
      const page = await client.get("/v1/receipts", { offset, limit: 200 });
      receipts.push(...page.receipts);
      offset = page.next;
    }
    const href = URL.createObjectURL(new Blob([JSON.stringify(receipts)], { type: "application/json" }));
    h("a", { href, download: "receipts.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const sealed = receipts.filter((receipt) => receipt.seed === null).length;
    if (sealed) toast(`${sealed} of these receipts can't be checked until you reveal the secret.`);
  }

  async function reveal() {
    if (await holdings.send("album", { type: "rotate_seed" })) toast("The old secret is now in your receipts, and a new one is sealed.");
  }

  return {
    /** Null if what was typed is no seed. */
    seed: () => (seed.reportValidity() ? seed.value : null),
    panel: () => h("section", { class: "panel fairness" },
      h("h2", null, "Check your luck"),
      h("p", { class: "muted" }, "Your packs are drawn from the server's secret and a seed of yours. The secret's hash is shown before you pull, so neither side can steer them. Reveal the secret, download your receipts, and ",
        SITE.own ? "anyone can" : ["run ", h("code", null, "runebus verify-pull receipts.json"), " to"], " draw each pack again."),
      h("div", { class: "shop-pair" },
        h("div", { class: "field" }, "The secret's hash (SHA-256)", explain(h("code", { class: "seed-hash" }, holdings.album.seed_hash ?? "Sealing…"),
          "The fingerprint of the secret. The server can't change the secret without changing this.")),
        h("label", { class: "field" }, "Your seed (this browser keeps what you type)", seed)),
      h("div", { class: "row" },
        action("reveal", "Reveal the secret", "Put the secret in your receipts, so that your packs can be checked, and seal a new one. It is free.", reveal, { isOff: !holdings.album.seed_hash }),
        action("receipts", "Download receipts", "Save a file with every pack that you have opened, and how it was drawn.", download))),
  };
}
