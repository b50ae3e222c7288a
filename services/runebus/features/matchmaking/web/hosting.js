// The player's own invitation: its link, who has come, and the call to come back.

import { askFirst, button, explain, linkToShare, namesOf, refusalText, titleOf } from "../../helpers.js";
import { banner, drawingIn, listed } from "./banner.js";
import { moneyOf } from "./pots.js";
import { profileOf } from "./profile.js";
import { callBack, isOnMatchPage, isThere } from "./tab.js";
import { dayAndTime } from "./time-control.js";

/** @type {import("../../helpers.js").Mount} */
export async function showOwnInvitation(root, app) {
  const profile = await profileOf(app);
  const draw = drawingIn(root);
  let hasTried = false;

  /** @param {string} code */
  const takeSeat = (code) => profile.ask({ type: "accept_invitation", code });

  async function withdraw() {
    const detail = "Its link stops working, and anybody who is waiting there is told.";
    if (await askFirst("Withdraw the invitation?", detail, "Withdraw")) await profile.ask({ type: "withdraw_invitation" });
  }

  /** @param {import("./profile.js").Invitation} invitation @param {boolean} isSeated */
  async function panel({ code, terms, until, guests, ready }, isSeated) {
    const nameOf = await namesOf(app.client, Object.keys(guests));
    const [here, gone] = [true, false].map((waits) => Object.keys(guests).filter((each) => guests[each] === waits).map(nameOf));
    const game = titleOf(terms.game);
    let headline = `Your invitation to ${game}`;
    let detail = `Send this link. It works until ${dayAndTime(until)}, and meanwhile you can play something else.`;
    if (here.length) {
      headline = `${listed(here)} ${here.length > 1 ? "are" : "is"} waiting for ${ready ? "you" : "the others"}`;
      detail = `${game}. No clock runs until everybody is there.`;
    } else if (gone.length) {
      detail = `${listed(gone)} came, and ${gone.length > 1 ? "aren't" : "isn't"} there now. The link works until ${dayAndTime(until)}.`;
    }
    if (terms.pot) detail += ` Each player pays an entry fee of ${(await moneyOf(app.client)).amountOf(terms.pot.fee, terms.pot.currency)}.`;
    const seat = isSeated
      ? explain(button("seat", "Leave my seat", () => profile.ask({ type: "cancel_ticket", away: true })), "The link goes on working.")
      : explain(
          button("seat", ready ? "Start the match" : "Take my seat", () => takeSeat(code), { primary: ready }),
          "The match starts as soon as everybody has taken their seat.",
        );
    const buttons = [(isSeated || here.length + gone.length > 0) && seat, button("withdraw", "Withdraw", withdraw)];
    return banner("Your invitation", headline, detail, buttons, !ready && linkToShare(app, "Invitation link", `invitation/${code}`));
  }

  function tick() {
    const { invitation, ticket } = profile.view;
    callBack("host", !!invitation?.ready && !profile.isHosting() && "Your friend is waiting");
    if (!invitation?.ready || ticket) hasTried = false;
    else if (!hasTried && profile.invitationOrigin.request && isThere() && !isOnMatchPage()) {
      hasTried = true;
      takeSeat(invitation.code);
    }
    const isShown = invitation && (invitation.ready || profile.isHosting() || /^#\/($|lobby|invitation)/.test(location.hash));
    draw(isShown && [invitation, profile.isHosting()], () => isShown && panel(invitation, profile.isHosting()));
  }

  const stop = profile.listen((events) => {
    for (const { type, code, message } of events) {
      if (type === "invitation_ended" && code !== "cancelled") app.toast(`Your invitation is over. ${refusalText(message)}`);
    }
    tick();
  });
  const timer = setInterval(tick, 1000);
  addEventListener("hashchange", tick, { signal: app.session });
  tick();
  return () => (stop(), clearInterval(timer), callBack("host", false));
}
