// The goal, which is always on the page, and the rules, which open over the match.

import { h, render } from "../../ui/dom.js";
import { explain } from "../../ui/explain.js";
import { button } from "../../ui/forms.js";
import { filesOf, titleOf } from "../../ui/games.js";

/** @param {string} game The name of its files. */
export function goalLine(game) {
  const goal = filesOf(game)?.goal;
  // A phone shows its first lines.
  const whole = (/** @type {HTMLElement} */ node) => explain(node, () => node.scrollHeight > node.clientHeight + 1 && goal);
  return goal && whole(h("p", { class: "match-goal" }, h("strong", null, "Goal: "), goal));
}

/** @param {HTMLElement} root Takes the dialog. @param {string} game */
export function rulesButton(root, game) {
  async function open() {
    const { rulesOf } = await import("../pages/rules.js");
    const title = `Rules of ${titleOf(game)}`;
    /** @type {HTMLDialogElement} */
    const dialog = h("dialog", { class: "match-rules", "aria-label": title, onclose: () => dialog.remove() });
    render(
      dialog,
      h("header", null, h("h2", null, title), button("close-rules", "Close", () => dialog.close())),
      h("article", { class: "rules", tabindex: 0, autofocus: true, "aria-label": title }, await rulesOf(game)),
    );
    if (root.querySelector(".match-rules")) return;
    root.append(dialog);
    dialog.showModal();
  }
  return !!filesOf(game)?.rules && button("rules", "Rules", open);
}
