// What the player is waiting for, shown above every page. It keeps the ticket alive, and opens the match.

import { button, clock, explain, h, number, refusalText, render, titleOf } from "../../helpers.js";
import { banner, drawingIn } from "./banner.js";
import { MODES } from "./modes.js";
import { moneyOf } from "./pots.js";
import { profileOf } from "./profile.js";
import { callBack, isThere } from "./tab.js";

// A hidden tab's timers may run only once a minute, so a ticket is renewed long before it expires.
const KEEP_EVERY_MS = 20_000;

/** @type {import("../../helpers.js").Mount} */
export async function showTickets(root, app) {
  const { client, navigate, toast } = app;
  const profile = await profileOf(app);
  const [waiting, begun, waited] = [h("div"), h("div"), h("span", { role: "timer" })];
  const draw = drawingIn(waiting);
  let keptAt = 0;
  /** The invitation to accept again once the player is back. @type {import("../../wire.js").Send["command"] | undefined} */
  let paused;
  render(root, waiting, begun);

  /** A friend's match mustn't start, and its clocks with it, while the player is away. */
  function followPresence() {
    const [{ ticket }, { request }] = [profile.view, profile.ticketOrigin];
    if (ticket?.code && request && ticket.status === "waiting" && !paused && !isThere()) {
      paused = request;
      // If it comes too late, the match opens.
      profile.ask({ type: "cancel_ticket", away: true }).catch(() => {});
    } else if (!ticket && paused && isThere()) {
      profile.ask(paused);
      paused = undefined;
    }
  }

  function tick() {
    followPresence();
    show();
    const { ticket } = profile.view;
    if (!ticket) return;
    waited.textContent = clock(client.now() - ticket.since);
    if (Date.now() - keptAt < KEEP_EVERY_MS || (ticket.code && !profile.ticketOrigin.request)) return;
    keptAt = Date.now();
    // If this fails, the ticket's own end says so.
    client.send("profile", { type: "keep_ticket" }).catch(() => {});
  }

  function show() {
    const { ticket, invitation } = profile.view;
    if (!ticket && paused && paused.code !== invitation?.code) {
      const text = "No match starts without you. Move the pointer or touch the page to take your seat again.";
      return draw("paused", () => banner("You stepped away", "You stepped away", text, null));
    }
    if (!ticket || ticket.terms?.mode === "bot" || profile.isHosting()) return draw(null, () => null);
    const unready = ticket.with_party ? profile.unready() : [];
    const hindered = ticket.hindered && client.now() < ticket.hindered.until ? ticket.hindered : null;
    return draw([ticket.since, ticket.status, unready, hindered], async () => {
      const { terms, bid, max_stake, status } = ticket;
      const about = terms ? [titleOf(terms.game), MODES[terms.mode], `${terms.seats} players`] : ["A friend's invitation"];
      if (bid) about.push(`you bid ${number(bid)} runes, and stake at most ${number(max_stake)}`);
      if (terms?.pot) about.push(`entry fee ${(await moneyOf(client)).amountOf(terms.pot.fee, terms.pot.currency)}`);
      if (ticket.with_party) about.push("with your party");
      const cancel = button("cancel", "Cancel", () => profile.ask({ type: "cancel_ticket" }));
      cancel.ariaDisabled = String(status === "pairing");
      explain(cancel, status === "pairing" ? "Everybody is here, and the match is being set up." : "Stop waiting. It costs nothing.");
      const title = hindered ? "Nobody here can play you" : headline(ticket, unready);
      const why = hindered && h("p", { role: "status" }, refusalText(hindered));
      return banner("Waiting for a match", title, [about.map((fact) => `${fact} · `), waited], cancel, why);
    });
  }

  /** Only the tab that asked goes there. @param {string} match @param {import("./profile.js").Terms} terms */
  async function open(match, terms) {
    if (await profile.hasAskedHere()) return navigate(`#/match/${match}`);
    if (terms.mode === "bot") return;
    const link = h("a", { class: "button primary", href: `#/match/${match}`, onclick: dismiss }, "Open it here");
    const text = `${titleOf(terms.game)}. It opens in the tab that asked for it.`;
    render(begun, banner("A match has begun", "Your match has begun", text, [link, button("dismiss", "Dismiss", dismiss)]));
    begun.dataset.match = match;
    callBack("begun", "Your match has begun");
  }

  function dismiss() {
    render(begun);
    callBack("begun", false);
  }

  /** @param {any} event A `ticket_closed`. @param {boolean} endsInvitation */
  function closed({ code, message, ticket }, endsInvitation) {
    const { request } = profile.ticketOrigin;
    // A phone's page may be frozen before it can say that it is hidden.
    if (code === "expired" && request?.type === "accept_invitation" && !endsInvitation) paused = request;
    else if (code !== "away") paused = undefined;
    if (paused || endsInvitation || ["cancelled", "away"].includes(code)) return;
    if (code === "rematch_declined") toast(`Your rematch of ${titleOf(ticket.terms.game)} was declined.`);
    else toast(`No match. ${code === "expired" ? "This page was away for too long, so the search has stopped." : refusalText(message)}`);
  }

  const stop = profile.listen((events) => {
    for (const event of events) {
      if (event.type === "ticket_issued") [keptAt, paused] = [Date.now(), undefined];
      else if (event.type === "ticket_matched") (paused = undefined), open(event.match, event.terms);
      else if (event.type === "ticket_closed") closed(event, events.some(({ type }) => type === "invitation_ended"));
      else if (event.type === "invitation_ended" && event.invitation.endsWith(paused?.code)) paused = undefined;
      else if (event.type === "result_recorded" && event.match === begun.dataset.match) dismiss();
      else if (event.type === "match_assigned") toast("A match has been started for you. It is in your lobby.");
      else if (event.type === "ticket_returned") toast(`Still waiting: ${event.message}.`);
      else if (event.type === "achievement_earned") toast(`Achievement earned: ${event.name}`);
    }
    tick();
  });
  const timer = setInterval(tick, 1000);
  document.addEventListener("visibilitychange", tick, { signal: app.session });
  tick();
  return () => (stop(), clearInterval(timer), dismiss());
}

/** @param {import("./profile.js").Ticket} ticket @param {string[]} unready */
function headline({ status, rematch_of, code, terms }, unready) {
  if (status === "pairing") return "Setting up the match";
  if (rematch_of) return "Waiting for a rematch";
  if (unready.length) return `Waiting for ${unready.join(", ")}`;
  if (code) return "Waiting for everybody to be here";
  return terms && terms.seats > 2 ? "Looking for players" : "Looking for an opponent";
}
