// Where the player stands in a tournament, and what they can do about it.

/** @import * as Wire from "../../wire.js" */
/** @import { App, Child } from "../../helpers.js" */

import { askFirst, button, fillSlot, h, hasSlot, openDialog, refusalText, sentence } from "../../helpers.js";
import { liveMatch } from "./next-match.js";
import { amountText, counted, namerOf, ordinal, prizeText, when } from "./words.js";

const WHY_LEFT = {
  withdrew: "You have withdrawn.",
  removed: "The organiser has taken you out.",
  not_checked_in: "You didn't check in.",
  no_show: "You lost two matches in a row on time, and were withdrawn.",
  suspended: "You were withdrawn while your account was suspended.",
};

/**
 * @param {App} app @param {Wire.TournamentPage} page @param {boolean} isGuest @param {HTMLElement} dialogs
 * @returns {[string, Child]} What to say, and the buttons.
 */
export function ownPart(app, page, isGuest, dialogs) {
  const { tournament, own, called } = page;
  const { id, name, status, fee, currency, starts_at, check_in_at } = tournament;
  const cost = amountText(fee, currency, called);

  /** @param {{type: string} & Record<string, unknown>} command */
  async function send(command) {
    const { error } = await app.client.send(id, command);
    if (error) throw new Error(error.message);
  }
  const attempt = (/** @type {Parameters<typeof send>[0]} */ command) => send(command).catch((error) => app.toast(refusalText(error)));

  async function join() {
    const request = { type: "join_tournament", as_guest: isGuest };
    const decks = h("div", { class: "slot" });
    if (own.takes_decks && hasSlot("deck")) await fillSlot("deck", decks, app, { game: tournament.game, mustBeOwned: false, isFirstMatch: false }).drawn;
    else if (!fee) return attempt(request);
    const note = fee > 0 && h("p", null, `The fee of ${cost} is paid now. You get it back if you withdraw before the start, or if the tournament is cancelled.`);
    openDialog(dialogs, `Enter ${name}?`, fee ? `Pay ${cost}` : "Enter", () => send({ ...request, deck: decks.querySelector("select")?.value || undefined }), [note, decks]);
  }

  async function withdraw() {
    const cons = `You play no further round and win no prize${fee ? ", and your fee stays in the pool" : ""}. A match that has begun is still played.`;
    if (status !== "running" || (await askFirst("Withdraw from the tournament?", cons, "Withdraw"))) await attempt({ type: "withdraw_entry" });
  }
  const leave = button("withdraw", "Withdraw", withdraw);

  if (status === "cancelled") return [`It was cancelled: ${sentence(tournament.why_cancelled ?? "")}${fee ? " Every fee has been refunded." : ""}`, null];
  if (status === "finished") return [result(page), null];
  if (own.is_paying) return ["Your fee is being paid.", null];
  if (!own.placing) {
    if (own.why_not_join) return [sentence(own.why_not_join.message), null];
    if (isGuest && (fee || tournament.prizes.length)) {
      return ["A tournament with a fee or prizes needs a named account.", h("a", { class: "button primary", href: "#/account" }, "Choose a name")];
    }
    return [fee ? `Entry costs ${cost}.` : "Entry is free.", button("join", "Enter", join, { primary: true })];
  }
  if (status === "checking_in" && !own.placing.checked_in) {
    const checkIn = button("check-in", "Check in", () => attempt({ type: "check_in" }), { primary: true });
    return [`Check in by ${when(starts_at ?? 0)}, or you lose your place.`, [checkIn, leave]];
  }
  if (status !== "running") {
    const next = status === "registering" && check_in_at ? `Come back from ${when(check_in_at)} to check in.` : "This page takes you to your first match.";
    return [`You are ${status === "checking_in" ? "checked in" : "entered"}. ${next}`, leave];
  }
  const match = liveMatch(page);
  const play = match && h("a", { class: "button primary", href: `#/match/${match}`, dataset: { key: "play" } }, "Play your match");
  if (own.placing.left) return [WHY_LEFT[own.placing.left], play];
  if (own.placing.knocked_out) return ["You have been knocked out.", null];
  return [inPlay(page, app.actor), [play, leave]];
}

/** @param {Wire.TournamentPage} page @param {string} actor */
function inPlay(page, actor) {
  const { open_boards, resumes_at, round, round_count } = page.tournament;
  const board = page.own.boards.at(-1);
  if (board && !board.points) {
    const opponent = namerOf(page)(board.players.find((each) => each !== actor) ?? "");
    return `Your match against ${opponent} ${board.match ? "has begun" : "is being set up"}.`;
  }
  if (resumes_at) return `The next round begins at ${new Date(resumes_at).toLocaleTimeString("en-GB")}. This page takes you to your match.`;
  if (!open_boards) return "The round is being paired. This page takes you to your match.";
  const waiting = `${board?.outcome === "bye" ? "You have a bye. " : ""}The round waits for ${open_boards === 1 ? "one match" : `${open_boards} matches`}.`;
  return round < round_count ? `${waiting} This page takes you to your next one.` : waiting;
}

/** @param {Wire.TournamentPage} page */
function result({ own: { placing }, tournament, called }) {
  if (!placing) return `It has finished, after ${counted(tournament.round, "round")}.`;
  const prize = placing.prize && prizeText(placing.prize, called);
  return `You finished ${ordinal(placing.rank)}${prize ? `, and won ${prize}` : ""}.`;
}
