// What the offers and the items share: the player's inventory and wallet, kept up to date, and the way to act on them.

/** @import { App, Child } from "../../helpers.js" */
/** @import { BundleContents, Send, Update } from "../../wire.js" */
/** @import { View } from "./types.js" */
/**
 * @typedef {object} Holdings
 * @property {View} view
 * @property {BundleContents} contents
 * @property {(currency: string) => number} available
 * @property {(command: Send["command"]) => Promise<void>} send It shows any refusal.
 */

import { explain, follow, h, refusalText } from "../../helpers.js";
import { bundleText, contentsOf, priceText } from "./bundle.js";

/** Calls `draw` now and at each change. Resolves with the way to stop. @param {App} app @param {(holdings: Holdings) => void} draw */
export async function followHoldings(app, draw) {
  /** @type {View | undefined} */ let view;
  /** @type {Record<string, any> | undefined} */ let wallet;
  const contents = await contentsOf(app.client);

  /** @param {Send["command"]} command */
  async function send(command) {
    const { error } = await app.client.send("inventory", command);
    if (!error) return;
    app.toast(refusalText(error));
    // Other content may have been published.
    view = (await app.client.get("/v1/streams/inventory", { include: "view" })).view;
    redraw();
  }

  const available = (/** @type {string} */ id) => (id === "runes" ? wallet : wallet?.currencies[id])?.available ?? 0;
  const redraw = () => view && wallet && draw({ view, contents, available, send });
  const stops = await Promise.all([
    follow(app, "inventory", (update) => {
      for (const event of view ? update.events : []) {
        const news = newsOf(event, contents);
        if (news) app.toast(news);
      }
      view = update.view ?? view;
      redraw();
    }),
    follow(app, "wallet", (update) => ((wallet = update.view ?? wallet), redraw())),
  ]);
  return () => stops.forEach((stop) => stop());
}

/** @param {Update["events"][number]} event @param {BundleContents} contents */
function newsOf(event, contents) {
  const items = () => bundleText({ items: { [event.item]: event.count } }, contents);
  switch (event.type) {
    case "bundle_given": return `You ${event.purpose === "offer" ? "bought" : "were given"} ${bundleText(event.bundle, contents)}.`;
    case "offer_cancelled": return "The order was cancelled, because you couldn't pay for it. You paid nothing.";
    case "offer_refunded": return `An order was refunded, and you have ${priceText(event.price, contents)} back: ${event.reason}`;
    case "items_sold": return `You sold ${contents.items[event.item]?.unique ? "a spare " : ""}${items()} for ${priceText(event.price, contents)}.`;
    case "items_revoked": return `The operators took back ${items()}: ${event.reason}`;
    default: return null;
  }
}

/**
 * A button that can't be used stays within reach, and says why.
 * @param {string} key @param {Child} label @param {() => unknown} act @param {{primary?: boolean, whyNot?: string | null}} [look]
 */
export function action(key, label, act, { primary, whyNot } = {}) {
  const props = { type: "button", class: ["button", primary && "primary"], dataset: { key }, "aria-disabled": !!whyNot };
  const control = h("button", { ...props, onclick: () => whyNot || act() }, label);
  return whyNot ? explain(control, whyNot) : control;
}

/** @param {string} key @param {string} item @param {Holdings} holdings */
export const equipButton = (key, item, { send }) => action(key, "Equip", () => send({ type: "equip_item", item }), { primary: true });
