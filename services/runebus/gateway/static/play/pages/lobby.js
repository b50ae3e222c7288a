// The lobby.

import { h, render } from "../../ui/dom.js";
import { titleOf } from "../names.js";

/** @type {import("../main.js").Page["mount"]} */
export async function mount(root, { client, actor }) {
  /** @type {import("../../client/types.js").MatchPage} */
  const { matches } = await client.get("/v1/matches", { player: actor });
  const links = matches.map(({ stream, game }) => h("li", null, h("a", { href: `#/match/${stream}` }, titleOf(game))));
  render(root, h("h1", null, "Your matches"), h("ul", null, links));
  return () => {};
}
