// A bundle, in words and as a list. Any page draws one with the slot `bundle`.

/** @import { BundleContents, Item } from "../../wire.js" */
/** @import { Amounts, Bundle } from "./types.js" */

import { backgroundOf, h, number, render, useStylesheet, words } from "../../helpers.js";

await useStylesheet(new URL("items.css", import.meta.url));

const KEPT_MS = 60_000;
const LIST = new Intl.ListFormat("en-GB");
/** @type {{contents: Promise<BundleContents>, until: number} | undefined} */
let kept;

/** All parts of a page share one answer, for up to a minute. @param {import("../../helpers.js").RunebusClient} client */
export function contentsOf(client) {
  if (!kept || kept.until < Date.now()) {
    kept = { contents: client.get("/v1/items"), until: Date.now() + KEPT_MS };
    kept.contents.catch(() => (kept = undefined));
  }
  return kept.contents;
}

/** @param {string} id @param {number} amount @param {BundleContents} contents */
export const moneyText = (id, amount, { currencies }) =>
  `${number(amount)} ${id === "runes" ? (amount === 1 ? "rune" : "runes") : (currencies[id] ?? words(id))}`;

/** @param {Bundle} bundle @param {BundleContents} contents @returns {{text: string, item?: Item}[]} */
function partsOf({ currencies = {}, items = {}, packs = {} }, contents) {
  return [
    ...Object.entries(currencies).map(([id, amount]) => ({ text: moneyText(id, amount, contents) })),
    ...Object.entries(items).map(([id, count]) => ({
      text: `${contents.items[id]?.name ?? words(id)}${count === 1 ? "" : ` ×${number(count)}`}`,
      item: contents.items[id],
    })),
    ...Object.entries(packs).map(([id, count]) => ({
      text: `${number(count)} ${contents.banners[id] ?? words(id)} pack${count === 1 ? "" : "s"}`,
    })),
  ];
}

/** @param {Bundle} bundle @param {BundleContents} contents */
export const bundleText = (bundle, contents) => LIST.format(partsOf(bundle, contents).map(({ text }) => text)) || "nothing";

/** @param {Amounts} price @param {BundleContents} contents */
export const priceText = (price, contents) => bundleText({ currencies: price }, contents);

/** An item's look, or its initial if it has none. @param {Item | null | undefined} item @param {string} size */
export const swatch = (item, size) =>
  h("span", { class: ["item-swatch", size], "aria-hidden": true, vars: { look: backgroundOf(item?.look) } },
    !item?.look && size === "large" && [...(item?.name ?? "?")][0]);

/** @param {Bundle} bundle @param {BundleContents} contents */
export const bundleList = (bundle, contents) =>
  h("ul", { class: "bundle" }, partsOf(bundle, contents).map(({ text, item }) => h("li", null, item?.look && swatch(item, "small"), text)));

/** @param {HTMLElement} root @param {{client: import("../../helpers.js").RunebusClient}} context @param {{bundle: Bundle}} subject */
export async function mount(root, { client }, { bundle }) {
  render(root, bundleList(bundle, await contentsOf(client)));
}
