// In the console: a gift for every player, and the gifts so far.

/** @import * as Wire from "../../wire.js" */

import { actionButton, actionLog, field, panel } from "../../console-helpers.js";
import { button, h, render } from "../../helpers.js";

/** @param {HTMLElement} root @param {import("../../console-helpers.js").Visit} visit */
export async function mount(root, visit) {
  /** @type {[Wire.BundleContents, HTMLElement]} */
  const [{ currencies, items, banners }, log] = await Promise.all([visit.client.get("/v1/items"), actionLog(visit, { action: "gift" }, "No gift has been given yet.")]);
  const choices = [
    ...Object.entries(currencies).map(([id, name]) => ({ part: "currencies", id, name })),
    ...Object.entries(items).map(([id, { name }]) => ({ part: "items", id, name })),
    ...Object.entries(banners).map(([id, name]) => ({ part: "packs", id, name: `${name} packs` })),
  ];
  const buttons = h("div", { class: "row" }, button("more", "Add something else", () => addLine().focus()), actionButton(visit, "gift", "Give to everyone", "", given));
  /** @type {{what: HTMLSelectElement, count: HTMLInputElement}[]} */
  const controls = [];

  function addLine() {
    const what = h("select", null, choices.map(({ name }) => h("option", null, name)));
    const count = h("input", { type: "number", min: 1, step: 1 });
    controls.push({ what, count });
    buttons.before(h("div", { class: "row" }, field("What", what), field("How many", count)));
    return what;
  }

  /** A line with no count is left out. The preview says in words what the rest come to. */
  function given() {
    /** @type {Record<string, Record<string, number>>} */
    const bundle = {};
    for (const { what, count } of controls.filter((each) => each.count.value)) {
      const { part, id } = choices[what.selectedIndex];
      const amounts = (bundle[part] ??= {});
      amounts[id] = (amounts[id] ?? 0) + Number(count.value);
    }
    return { bundle, everyone: true, players: [] };
  }

  render(root,
    h("h1", null, "Gifts"),
    panel("A gift for everyone",
      h("p", { class: "muted" }, "It goes to each player who has a name, has played or owns something. For one player, grant it on their page. For a list, use ", h("code", null, "runebus rewards gift"), "."),
      h("div", { class: "form" }, buttons)),
    panel("Gifts so far", log));
  addLine();
}
