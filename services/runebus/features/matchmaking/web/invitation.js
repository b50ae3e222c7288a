// Where an invitation's link leads.

import { clock, cover, form, h, namesOf, render, titleOf } from "../../helpers.js";
import { deckChoice } from "./deck.js";
import { profileOf } from "./profile.js";

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const { client, actor } = app;
  const [typed = ""] = app.params;
  const profile = await profileOf(app);
  const code = typed.normalize("NFKC").replace(/[\s\p{DI}-]/gu, "");
  const unknown = new Error("There is no such invitation. Check the link.");
  if (!/^[a-z0-9]{10}$/i.test(code)) throw unknown;
  const stream = `invitation.0.${code.toLowerCase()}`;
  const { view, version } = await client.get(`/v1/streams/${stream}`);
  if (!view.terms) throw unknown;
  /** @type {[import("../../wire.js").GameFacts[], (actor: string) => string]} */
  const [games, nameOf] = await Promise.all([client.get("/v1/games"), namesOf(client, [view.host])]);
  const deck = games.find(({ name }) => name === view.terms.game)?.decks ? await deckChoice(app, false) : null;
  const accept = () => profile.ask({ type: "accept_invitation", code, deck: deck?.read() });
  const acceptance = form("Accept", accept, deck?.node);

  /** @param {{status: string, terms: import("./profile.js").Terms, host: string, players: string[]}} invitation */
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
