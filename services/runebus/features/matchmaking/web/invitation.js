// Where an invitation's link leads.

import { cover, field, form, h, hostedGames, namesOf, render, select, titleOf } from "../../helpers.js";
import { deckChoice } from "./deck.js";
import { profileOf } from "./profile.js";
import { timeInWords } from "./time-control.js";
import { teamChoices } from "./teams.js";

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
  const [games, nameOf] = await Promise.all([hostedGames(client), namesOf(client, [view.host])]);
  const deck = games.find(({ name }) => name === view.terms.game)?.decks ? await deckChoice(app, false) : null;
  const accept = () => profile.ask({ type: "accept_invitation", code, deck: deck?.read(), team: chosenTeam() });
  const sides = h("div", { class: "slot" });
  const acceptance = form("Accept", accept, [sides, deck?.node]);
  let drawings = 0;

  function chosenTeam() {
    const value = sides.querySelector("select")?.value;
    return value ? Number(value) : undefined;
  }

  /** @param {number[]} teams @param {Record<string, number>} chosen */
  async function drawTeams(teams, chosen) {
    const drawing = ++drawings;
    const choices = teamChoices(teams, chosen, await namesOf(client, Object.keys(chosen)));
    const menu = select([["", "Any free seat"], ...choices], chosenTeam(), { dataset: { key: "team" } });
    if (drawing === drawings) render(sides, field("Your team", menu));
  }

  /** @param {{status: string, terms: import("./profile.js").Terms, host: string, players: string[], teams: Record<string, number>}} invitation */
  function draw({ status, terms, host, players, teams }) {
    if (terms.teams) drawTeams(terms.teams, teams);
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
          isOpen ? `${taken} of ${terms.seats} seats taken · ${timeInWords(terms)}` : ending,
        ),
        isOpen ? !players.includes(actor) && acceptance : h("a", { class: "button", href: "#/lobby" }, "Lobby"),
      ),
    );
  }
  draw(view);
  return client.subscribe(stream, { after: version, include: ["view"], onUpdate: ({ view }) => view && draw(view) });
}
