// The packs that a player was given and has yet to open.

/** @import { PacksView } from "../../wire.js" */
/** @import { Holdings } from "./holdings.js" */

import { h, titleOf, words } from "../../helpers.js";
import { showOdds } from "./banner.js";
import { action, counted, offer } from "./controls.js";
import { emblem } from "./faces.js";
import { addressFor } from "./games.js";
import { nounOf } from "./prizes.js";

const MOST_AT_ONCE = 10;

/**
 * @param {HTMLElement} root @param {Holdings} holdings @param {PacksView} packs
 * @param {(order: import("./types.js").Message) => void} pull It adds the player's seed.
 */
export function unopenedPanel(root, { album, shop }, { banner: id, opens_as: banner }, pull) {
  // The album is live, and the shop is read again a moment after it.
  const count = album.packs[id] ?? 0, icon = emblem("tree"), amount = counted(count, "unopened pack");
  if (!count) return null;
  if (!banner) return offer(icon, `${words(id)}: ${amount}`, "They can't be opened on this server at present, and are kept for you.");
  const title = `${banner.name}: ${amount}`, holds = `Each holds ${counted(banner.pack_size, nounOf(banner))}, and is free to open at any time.`;
  if (banner.game && banner.game !== shop.game)
    return offer(icon, title, holds, h("a", { class: "button", href: addressFor("shop", banner.game) }, `Go to ${titleOf(banner.game)}`));
  const open = (/** @type {number} */ packs) =>
    action(`unopened:${id}:${packs}`, packs === 1 ? "Open one" : `Open ${packs}`, `Get ${counted(banner.pack_size * packs, nounOf(banner))}. It costs nothing.`,
      () => pull({ type: "pull", banner: id, packs, unopened: true }), { primary: packs === 1 });
  return offer(icon, title, banner.id === id ? holds : `They were for ${words(id)}, which has been withdrawn. ${holds}`,
    open(1), count > 1 && open(Math.min(count, MOST_AT_ONCE)), action(`unopened:${id}:odds`, "Odds", "See the chance of all that they can hold.", () => showOdds(root, banner)));
}
