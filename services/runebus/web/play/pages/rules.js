// A game's rules.md. The gateway has parsed it, since no script here may turn a string into markup.

/** @typedef {string | [tag: keyof HTMLElementTagNameMap, attributes: Record<string, string>, children: any[]]} Part */

import { h, render, useStylesheet } from "../../ui/dom.js";
import { cover, filesOf, folderOf, titleOf } from "../../ui/games.js";
import { GATEWAY } from "../../ui/site.js";

await useStylesheet(new URL("rules.css", import.meta.url));

/** @type {import("../../ui/extensions.js").Mount} */
export async function mount(root, { params: [game = ""] }) {
  if (!filesOf(game)?.rules) throw new Error("There are no rules for such a game here.");
  render(root, h("article", { class: "panel rules" }, cover(game), h("h1", null, titleOf(game)), await rulesOf(game)));
}

/** @param {string} game */
export const rulesOf = (game) => readProse(`${GATEWAY}ui/rules/${game}.json`, folderOf(game));

/** The elements of a parsed Markdown file. @param {string} url @param {string} folder */
export async function readProse(url, folder) {
  /** @type {Part[]} */
  const parts = await (await fetch(url)).json();
  /** Links and pictures are relative to the file's folder. @param {string | undefined} link */
  const address = (link) => (!link || link.startsWith("#") ? link : new URL(link, folder).href);

  /** @param {Part} part @returns {Node | string} */
  function build(part) {
    if (typeof part === "string") return part;
    const [tag, { href, src, ...attributes }, children] = part;
    const link = { href: address(href), src: address(src) };
    // These may scroll sideways, which the keyboard can do only with the focus.
    const tabindex = (tag === "table" || tag === "pre") && 0;
    return h(tag, { ...attributes, ...link, tabindex, class: tag === "table" && "table" }, children.map(build));
  }

  return parts.map(build);
}
