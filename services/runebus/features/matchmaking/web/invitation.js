// Where an invitation's link leads.

import { cover, field, form, h, hostedGames, namesOf, render, rulesLink, select, titleOf } from "../../helpers.js";
import { deckChoice } from "./deck.js";
import { feeOf, potRules } from "./pots.js";
import { profileOf } from "./profile.js";
import { callBack } from "./tab.js";
import { dayAndTime, timeInWords } from "./time-control.js";
import { teamChoices } from "./teams.js";

/**
 * @typedef {object} View
 * @property {"open" | "paired" | "closed"} status
 * @property {import("./profile.js").Terms} terms
 * @property {string} host
 * @property {string[]} players
 * @property {Record<string, number>} teams
 * @property {number | null} until
 * @property {boolean} expired
 * @property {string | null} match
 */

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
  const [games, nameOf] = await Promise.all([hostedGames(client), namesOf(client, [view.host])]);
  const deck = games.find(({ name }) => name === view.terms.game)?.decks ? await deckChoice(app, view.terms.game) : null;
  const pot = view.terms.pot && (await potRules(client, view.terms.pot));
  pot?.draw(view.terms.seats, view.terms.teams);
  const accept = () => profile.ask({ type: "accept_invitation", code, deck: deck?.read(), team: chosenTeam(), fee: pot && feeOf(view.terms.pot) });
  const sides = h("div", { class: "slot" });
  const acceptance = form(pot ? `Accept, for ${pot.fee}` : "Accept", accept, [sides, deck?.node]);
  let [drawings, hasAccepted] = [0, false];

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

  /** @param {View} invitation */
  function draw(invitation) {
    const { status, terms, host, players, teams, match } = invitation;
    if (terms.teams) drawTeams(terms.teams, teams);
    const [isOpen, isSeated] = [status === "open", players.includes(actor)];
    const isCalled = isOpen && hasAccepted && !isSeated && players.includes(host);
    callBack("guest", isCalled && `${nameOf(host)} is waiting`);
    hasAccepted ||= isSeated;
    const watch = match && h("a", { class: "button primary", href: `#/match/${match}` }, isSeated ? "Open the match" : "Watch the match");
    const facts = [`${terms.seats} players`, timeInWords(terms), "It doesn't count on the ladder"];
    render(
      root,
      h(
        "section",
        { class: "panel notice invitation" },
        cover(terms.game),
        h("h1", null, titleOf(terms.game)),
        isOpen && h("p", null, host === actor ? "This is your invitation. Send its link to a friend." : `${nameOf(host)} invites you to a match.`),
        isOpen && h("p", { class: "muted" }, facts.join(" · "), ". ", rulesLink(terms.game)),
        isOpen && pot?.node,
        (host !== actor || !isOpen) && h("p", { role: "status" }, situation(invitation, nameOf(host), isSeated)),
        isOpen
          ? !isSeated && host !== actor && acceptance
          : h("div", { class: "row" }, watch, h("a", { class: "button", href: "#/lobby" }, "Lobby")),
      ),
    );
  }
  draw(view);
  const stop = client.subscribe(stream, { after: version, include: ["view"], onUpdate: ({ view }) => view && draw(view) });
  return () => (stop(), callBack("guest", false));
}

/** @param {View} invitation @param {string} name The host's. @param {boolean} isSeated */
function situation({ status, expired, terms, host, players, until }, name, isSeated) {
  if (status === "closed") return expired ? `This invitation has run out. Ask ${name} for a new link.` : `${name} has withdrawn this invitation.`;
  if (status === "paired") return `Every seat is taken, and ${name}'s match has begun.`;
  const free = terms.seats - (terms.bots?.length ?? 0) - new Set([host, ...players]).size;
  if (free > 0 && !isSeated) return `No clock runs until everybody is here.${until ? ` The link works until ${dayAndTime(until)}.` : ""}`;
  if (free > 0) return `You have your seat. ${free} more ${free > 1 ? "guests" : "guest"} must come, and no clock runs until then.`;
  if (!isSeated) return `Other guests have every seat, and are waiting for ${name}.`;
  return `${name} isn't here just now, and is being called. The match starts when you both have the page open, and no clock runs until then.`;
}
