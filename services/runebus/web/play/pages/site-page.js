// One of the site's own pages.

import { h, render } from "../../ui/dom.js";
import { GATEWAY, SITE } from "../../ui/site.js";
import { readProse } from "./rules.js";

/** @type {import("../../ui/extensions.js").Mount} */
export async function mount(root, { params: [name = ""] }) {
  const page = SITE.pages.find((each) => each.name === name);
  if (!page) throw new Error("There is no such page.");
  document.title = `${page.title} · ${SITE.name}`;
  const prose = await readProse(`${GATEWAY}ui/pages/${encodeURIComponent(name)}.json`, `${GATEWAY}ui/site/pages/`);
  render(root, h("article", { class: "panel rules" }, h("h1", null, page.title), prose));
}
