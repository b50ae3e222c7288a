// #/friends lists them, #/friends/PLAYER adds the conversation, and #/friends/add/PLAYER is where a link leads.

/** @import * as Wire from "../../wire.js" */
/** @import { App, Child } from "../../helpers.js" */
/** @import { Contacts } from "./contacts.js" */

import { button, field, form, h, linkToShare, nameFrom, namesOf, panel, render, titleOf } from "../../helpers.js";
import { showChat } from "./chat.js";
import { contactsOf } from "./contacts.js";
import { canInvite, challenge, inviteToParty, withdrawChallenge } from "./inviting.js";
import { aboutPlayer, block, choices, openChoices } from "./options.js";
import { followFriends, statusBadge, watchLink } from "./presence.js";

const PLAYER = /player\.\d{1,4}\.[a-z0-9_-]{1,64}$/;

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const contacts = await contactsOf(app);
  const other = app.params.at(-1);
  if (other && PLAYER.exec(other)?.[0] !== other) throw new Error("There is no such player. Check the link.");
  const name = other ? (await namesOf(app.client, [other]))(other) : "";
  if (other && app.params[0] === "add") return showLink(root, app, contacts, other, name);

  const [lists, talk, dialogs] = [h("div", { class: "slot" }), h("div", { class: "social-talk" }), h("div")];
  const columns = [h("div", { class: "social-lists" }, lists, other && addPanel(app, contacts)), other ? talk : addPanel(app, contacts)];
  render(root, h("h1", null, "Friends"), h("div", { class: "columns" }, columns), dialogs);
  contacts.followUnread();
  let shown = "";
  const stopList = followFriends(app, contacts, async (found) => {
    const facts = JSON.stringify([found, contacts.view, contacts.unread]);
    if (facts === shown) return;
    shown = facts;
    const unknown = contacts.unread.filter((each) => !(each in found.names));
    const otherName = await namesOf(app.client, unknown);
    const nameOf = (/** @type {string} */ each) => (unknown.includes(each) ? otherName(each) : nameFrom(found.names, each));
    if (facts === shown) render(lists, listPanels(dialogs, app, contacts, found.friends, nameOf));
  });
  const stopChat = other && other !== app.actor && (await showChat(talk, app, { address: other, title: `Chat with ${name}` }));
  return () => (stopList(), stopChat && stopChat());
}

/** @param {HTMLElement} dialogs @param {App} app @param {Contacts} contacts @param {Wire.Friend[]} friends @param {(player: string) => string} nameOf */
function listPanels(dialogs, app, contacts, friends, nameOf) {
  const { requests_received: received, requests_sent: sent, blocked, muted, invitations_sent: invited } = contacts.view;
  /** @param {string} player @param {Child} badges @param {Child[]} buttons */
  const entry = (player, badges, ...buttons) => h("li", null, h("bdi", null, nameOf(player)), badges, h("span", { class: "row" }, buttons));
  /** @param {string} player @param {string} label @param {string} type */
  const action = (player, label, type, primary = false) => button(`${type} ${player}`, label, () => contacts.ask(type, player), { primary });
  /** @param {string} title @param {Child[]} entries */
  const list = (title, entries) => entries.length > 0 && panel(title, h("ul", { class: "social-people" }, entries));
  /** @param {string} text @param {string} [tone] */
  const badge = (text, tone) => h("span", { class: ["badge", tone] }, text);
  /** @param {string} player */
  const chatLink = (player) => h("a", { class: "button", href: `#/friends/${player}`, dataset: { key: `chat ${player}` } }, "Chat");
  const unread = contacts.unread.filter((each) => contacts.hears(each));

  /** @param {Wire.Friend} friend */
  function friendEntry(friend) {
    const { player } = friend;
    const name = nameOf(player);
    const open = invited.filter((each) => each.player === player);
    const toParty = canInvite() && button("party", "Invite to my party", () => inviteToParty(app, contacts, player, name));
    const more = () => openChoices(dialogs, name, choices(toParty, aboutPlayer(app, contacts, player, name)));
    const duel = open.some(({ game }) => game)
      ? button(`challenge ${player}`, "Withdraw", () => withdrawChallenge(app))
      : button(`challenge ${player}`, "Challenge", () => challenge(dialogs, app, contacts, player, name));
    const badges = [
      statusBadge(friend),
      unread.includes(player) && badge("New message", "gold"),
      open.map(({ game }) => badge(game ? `Challenged to ${titleOf(game)}` : "Invited to your party")),
    ];
    return entry(player, badges, watchLink(friend, name), chatLink(player), canInvite() && duel, button(`more ${player}`, "More", more));
  }

  /** @param {string} player */
  function request(player) {
    const shutOut = button(`block ${player}`, "Block", () => block(app, contacts, player, nameOf(player)));
    return entry(player, null, action(player, "Accept", "add_friend", true), action(player, "Decline", "remove_friend"), shutOut);
  }
  const formerFriends = unread.filter((each) => !contacts.view.friends.includes(each));
  return [
    list("Requests to you", received.map(request)),
    list("Your friends", friends.map(friendEntry)) || panel("Your friends", h("p", { class: "muted" }, "You have no friends here yet.")),
    list("Messages from former friends", formerFriends.map((each) => entry(each, null, chatLink(each)))),
    list("Waiting for an answer", sent.map((each) => entry(each, null, action(each, "Withdraw", "remove_friend")))),
    list("Blocked and muted", [
      ...blocked.map((each) => entry(each, badge("Blocked", "bad"), action(each, "Unblock", "unblock_player"))),
      ...muted.map((each) => entry(each, badge("Muted"), action(each, "Unmute", "unmute_player"))),
    ]),
  ];
}

/** @param {App} app @param {Contacts} contacts */
function addPanel(app, contacts) {
  const typed = h("input", { required: true, autocapitalize: "none", autocomplete: "off", maxlength: 200 });
  async function add() {
    const linked = PLAYER.exec(typed.value.trim())?.[0];
    const player = linked ?? (await app.client.get("/v1/friends/search", { name: typed.value })).player;
    await contacts.ask("add_friend", player);
    typed.value = "";
  }
  return panel(
    "Add a friend",
    form("Send a request", add, field("Their name or link", typed)),
    h("p", { class: "muted" }, "Or send them your own link. That works for guests too."),
    linkToShare(app, "Your friend link", `friends/add/${app.actor}`),
  );
}

/** @param {HTMLElement} root @param {App} app @param {Contacts} contacts @param {string} player @param {string} name */
function showLink(root, app, contacts, player, name) {
  const { friends, requests_sent: sent } = contacts.view;
  if ([app.actor, ...friends, ...sent].includes(player)) return location.replace("#/friends");
  const ask = () => contacts.ask("add_friend", player).then(() => app.navigate("#/friends"));
  const about = h("p", null, "Friends see when you are online, and can write to you, challenge you and watch your matches.");
  render(root, h("section", { class: "panel notice social-link" }, h("h1", null, `Be friends with ${name}?`), about, form("Send a request", ask, null)));
}
