// The lobby's panel: the friends who are online, and the way to the rest.

import { h, nameFrom, panel, render } from "../../helpers.js";
import { contactsOf } from "./contacts.js";
import { followFriends, statusBadge, watchLink } from "./presence.js";

const LISTED = 6;

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const content = h("div");
  render(root, panel("Friends", content));
  return followFriends(app, await contactsOf(app), ({ friends, names }) => {
    const online = friends.filter(({ status }) => status !== "offline");
    const entries = online.slice(0, LISTED).map((friend) => {
      const name = nameFrom(names, friend.player);
      const link = h("a", { href: `#/friends/${friend.player}`, dataset: { key: friend.player } }, h("bdi", null, name));
      return h("li", null, link, statusBadge(friend), h("span", { class: "row" }, watchLink(friend, name)));
    });
    const none = friends.length ? "None of your friends is online." : "See who is online, write to them, and challenge them.";
    render(
      content,
      entries.length ? h("ul", { class: "social-people" }, entries) : h("p", { class: "muted" }, none),
      h("a", { class: "button", href: "#/friends", dataset: { key: "all" } }, friends.length ? "All friends" : "Add a friend"),
    );
  });
}
