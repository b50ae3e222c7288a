// What the player is waiting for, shown above every page. It keeps the ticket alive, and opens the match.

import { clock, SITE, h, render, titleOf, words } from "../../helpers.js";
import { linkToShare } from "./links.js";
import { profileOf } from "./profile.js";

// A hidden tab's timers may run only once a minute, so a ticket is renewed long before it expires.
const KEEP_EVERY_MS = 20_000;

/** @type {import("../../helpers.js").Mount} */
export async function showTickets(root, app) {
  const { client, navigate, toast } = app;
  const profile = await profileOf(app);
  const waited = h("span", { role: "timer" });
  let keptAt = 0;
  let shown = "";

  function tick() {
    const { ticket } = profile.view;
    if (!ticket) return;
    waited.textContent = clock(client.now() - ticket.since);
    if (Date.now() - keptAt < KEEP_EVERY_MS) return;
    keptAt = Date.now();
    // If this fails, the ticket's own end says so.
    client.send("profile", { type: "keep_ticket" }).catch(() => {});
  }

  function draw() {
    const { ticket } = profile.view;
    const before = shown;
    const unready = ticket?.with_party ? profile.unready() : [];
    shown = JSON.stringify([ticket?.since, ticket?.status, unready]);
    if (shown === before) return;
    if (!ticket || ticket.terms?.mode === "bot") return render(root);
    const { terms, code, bid, status } = ticket;
    const about = terms ? [titleOf(terms.game), words(terms.mode), `${terms.seats} seats`] : [];
    if (bid) about.push(`bid ${bid.toLocaleString("en")} runes`);
    if (ticket.with_party) about.push("with your party");
    const cancel = () => profile.ask({ type: "cancel_ticket" });
    render(
      root,
      h(
        "aside",
        { class: "panel ticket", "aria-label": "Waiting for a match" },
        h("img", { src: SITE.logo, alt: "", width: 44, height: 44 }),
        h(
          "div",
          null,
          h("h2", { "aria-live": "polite" }, headline(ticket, unready)),
          h(
            "p",
            { class: "muted" },
            about.map((fact) => `${fact} · `),
            waited,
          ),
        ),
        h(
          "button",
          { class: "button", disabled: status === "pairing", dataset: { key: "cancel" }, onclick: cancel },
          "Cancel",
        ),
        code && terms && linkToShare(app, "Invitation link", `invitation/${code}`),
      ),
    );
    tick();
    root.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  const stop = profile.listen((events) => {
    for (const event of events) {
      if (event.type === "ticket_issued") keptAt = Date.now();
      else if (event.type === "ticket_matched") navigate(`#/match/${event.match}`);
      else if (event.type === "match_assigned") toast("A match has been started for you. It is in your lobby.");
      else if (event.type === "ticket_closed" && event.code !== "cancelled") toast(`No match: ${event.message}.`);
      else if (event.type === "ticket_returned") toast(`Still waiting: ${event.message}.`);
      else if (event.type === "achievement_earned") toast(`Achievement earned: ${event.name}`);
    }
    draw();
  });
  const timer = setInterval(tick, 1000);
  draw();
  return () => (stop(), clearInterval(timer));
}

/** @param {import("./profile.js").Ticket} ticket @param {string[]} unready */
function headline({ status, rematch_of, code, terms }, unready) {
  if (status === "pairing") return "Setting up the match";
  if (rematch_of) return "Waiting for a rematch";
  if (unready.length) return `Waiting for ${unready.join(", ")}`;
  if (code) return "Waiting for the other players";
  return terms && terms.seats > 2 ? "Looking for players" : "Looking for an opponent";
}
