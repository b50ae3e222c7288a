// Where an invitation's link leads.

import { h, render, useStylesheet } from "../../ui/dom.js";
import { clock } from "../../ui/text.js";
import { form } from "../forms.js";
import { cover } from "../lobby/covers.js";
import { deckField } from "../lobby/decks.js";
import { namesOf, titleOf } from "../names.js";

await useStylesheet(new URL("../lobby/lobby.css", import.meta.url));

/** @type {import("../main.js").Page["mount"]} */
export async function mount(root, { client, actor, profile, params: [typed = ""] }) {
  const code = typed.normalize("NFKC").replace(/[\s\p{DI}-]/gu, "");
  const unknown = new Error("There is no such invitation. Check the link.");
  if (!/^[a-z0-9]{10}$/i.test(code)) throw unknown;
  const stream = `invitation.0.${code.toLowerCase()}`;
  const { view, version } = await client.get(`/v1/streams/${stream}`);
  if (!view.terms) throw unknown;
  /** @type {[import("../../client/types.js").GameFacts[], (actor: string) => string]} */
  const [games, nameOf] = await Promise.all([client.get("/v1/games"), namesOf(client, [view.host])]);
  const deck = games.find(({ name }) => name === view.terms.game)?.decks ? await deckField(client, false) : null;
  const accept = () => profile.ask({ type: "accept_invitation", code, deck: deck?.read() });
  const acceptance = form("Accept", accept, deck?.node);

  /** @param {{status: string, terms: import("../profile.js").Terms, host: string, players: string[]}} invitation */
  function draw({ status, terms, host, players }) {
    const taken = players.length + (terms.bots?.length ?? 0);
    const isOpen = status === "open";
    const ending = status === "closed" ? "The host has withdrawn this invitation." : "Every seat is taken.";
    render(
      root,
      h(
        "section",
        { class: "panel notice invitation" },
        cover(terms.game),
        h("h1", null, titleOf(terms.game)),
        h(
          "p",
          null,
          host === actor
            ? "This is your invitation. Send its link to a friend."
            : `${nameOf(host)} invites you to a match.`,
        ),
        h(
          "p",
          { class: "muted", role: "status" },
          isOpen ? `${taken} of ${terms.seats} seats taken · ${clock(terms.turn_seconds * 1000)} for a turn` : ending,
        ),
        isOpen ? !players.includes(actor) && acceptance : h("a", { class: "button", href: "#/lobby" }, "Lobby"),
      ),
    );
  }
  draw(view);
  return client.subscribe(stream, { after: version, include: ["view"], onUpdate: ({ view }) => view && draw(view) });
}
