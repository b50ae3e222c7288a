// Above the page: a challenge, an invitation to a party, a request or a message that waits for the player.

/** @import { Child } from "../../helpers.js" */

import { button, h, namesOf, render, titleOf } from "../../helpers.js";
import { contactsOf } from "./contacts.js";

const MOST_SHOWN = 2;

/** @type {import("../../helpers.js").Mount} */
export async function showCalls(root, app) {
  const contacts = await contactsOf(app);
  let shown = "";

  /** @param {string} label @param {string} words @param {Child[]} answers */
  const call = (label, words, ...answers) =>
    h("aside", { class: "panel social-call", "aria-label": label }, h("p", { role: "status" }, words), h("div", { class: "row" }, answers));
  /** @param {string} href @param {string} label */
  const link = (href, label) => h("a", { class: "button primary", href }, label);

  /** @param {import("./contacts.js").Invitation} invitation @param {string} name */
  function invitationCall({ player, code, game }, name) {
    const decline = button(`decline ${code}`, "Decline", () => contacts.ask("decline_invitation", player, { to: game ? "match" : "party" }));
    return game
      ? call(`A challenge from ${name}`, `${name} challenges you to ${titleOf(game)}.`, link(`#/invitation/${code}`, "See the challenge"), decline)
      : call(`An invitation from ${name}`, `${name} invites you to a party.`, link(`#/party/${code}`, "See the party"), decline);
  }

  async function draw() {
    const { hash } = location;
    const isInMatch = hash.startsWith("#/match/");
    const isListed = isInMatch || hash.startsWith("#/friends");
    const invitations = isInMatch ? [] : contacts.view.invitations_received.filter(({ code }) => !hash.endsWith(code)).slice(-MOST_SHOWN);
    const askers = isListed ? [] : contacts.view.requests_received;
    const writers = isListed ? [] : contacts.unread.filter((each) => contacts.hears(each));
    const facts = JSON.stringify([invitations, askers, writers]);
    if (facts === shown) return;
    shown = facts;
    const [asker, writer] = [askers.at(-1), writers.at(-1)];
    const nameOf = await namesOf(app.client, [...invitations.map(({ player }) => player), asker ?? "", writer ?? ""]);
    if (facts !== shown) return;
    /** @param {string} first @param {string[]} all */
    const andOthers = (first, all) => nameOf(first) + (all.length > 1 ? ` and ${all.length - 1} more` : "");
    render(
      root,
      invitations.map((each) => invitationCall(each, nameOf(each.player))),
      asker &&
        call(
          "A friend request",
          `${andOthers(asker, askers)} would like to be friends.`,
          askers.length > 1
            ? link("#/friends", "See the requests")
            : [
                button("accept-friend", "Accept", () => contacts.ask("add_friend", asker), { primary: true }),
                button("decline-friend", "Decline", () => contacts.ask("remove_friend", asker)),
              ],
        ),
      writer && call("A new message", `${andOthers(writer, writers)} wrote to you.`, link(`#/friends/${writer}`, "Read")),
    );
  }

  /** @param {import("../../wire.js").Update["events"]} events */
  async function tell(events) {
    for (const { type, player, accepted_by: by, declined, sent, to } of events) {
      const name = async () => (await namesOf(app.client, [player]))(player);
      if (type === "friend_added" && by !== "you") app.toast(`You and ${await name()} are friends.`);
      if (type === "friend_invitation_ended" && sent && declined) app.toast(`${await name()} declined your ${to === "match" ? "challenge" : "invitation"}.`);
    }
  }

  addEventListener("hashchange", draw, { signal: app.session });
  draw();
  return contacts.listen((events) => (draw(), tell(events)));
}
