// One room: its messages, live, and a line to write in.

/** @import * as Wire from "../../wire.js" */

import { button, h, nameFrom, refusalText, render, sentence } from "../../helpers.js";
import { contactsOf, oneAtATime } from "./contacts.js";
import { aboutPlayer, choices, openChoices, openMessageOptions } from "./options.js";

/**
 * @typedef {object} Room
 * @property {string} address A stream's id, or a friend.
 * @property {string} title
 * @property {[player: string, name: string][]} [people] Those who can be dealt with before they have written.
 * @property {number} [pauseMs] The least time between two reads, for a crowded room.
 */

const MAX_CHARS = 500;
const MOST_AT_ONCE = 200;
const NEAR_END_PX = 40;

/** @param {HTMLElement} root @param {import("../../helpers.js").App} app @param {Room} room */
export async function showChat(root, app, { address, title, people = [], pauseMs }) {
  const { client, actor } = app;
  const contacts = await contactsOf(app);
  const [path, isWithFriend] = [`/v1/chat/${address}`, address.startsWith("player.")];
  let [latest, markedRead, generation, hasRead, isGone] = [0, 0, 0, false, false];
  /** @type {number | null} */
  let earlier = null;
  /** A read that was under way may still bring one of these. @type {Set<string>} */
  const removed = new Set();

  const lines = h("div", { "aria-live": "polite" });
  const older = button("earlier", "Earlier messages", readEarlier);
  const empty = h("p", { class: "muted", hidden: true }, "No messages yet. They are kept for 7 days.");
  const scroller = h("div", { class: "social-messages", tabindex: 0, role: "group", "aria-label": "History" }, older, empty, lines);
  const input = h("input", { "aria-label": "Your message", placeholder: "Write a message", autocomplete: "off", enterkeyhint: "send", dir: "auto" });
  const writing = h("form", { class: "social-writing", onsubmit: send }, input, h("button", { class: "button" }, "Send"));
  const problem = h("p", { class: "social-problem", role: "alert", hidden: true });
  const obstacle = h("p", { class: "obstacle", hidden: true });
  const dialogs = h("div");
  const everybody = people.length > 0 && button("people", "Add or block…", openPeople);
  const head = h("div", { class: "row social-head" }, h("h2", null, title), everybody);
  render(root, h("section", { class: "panel social-chat", "aria-label": title }, head, scroller, problem, obstacle, writing, dialogs));
  older.hidden = true;

  function openPeople() {
    const parts = people.map(([player, name]) => [people.length > 1 && h("h3", null, name), choices(aboutPlayer(app, contacts, player, name))]);
    openChoices(dialogs, people.length > 1 ? "Players" : people[0][1], parts);
  }

  /** @param {Wire.ChatMessage} message @param {Record<string, string | null>} names */
  function line(message, names) {
    const { player, at, text, id } = message;
    const [isOwn, name] = [player === actor, nameFrom(names, player)];
    const isToday = new Date(at).toDateString() === new Date(client.now()).toDateString();
    const time = new Date(at).toLocaleString("en-GB", { weekday: isToday ? undefined : "short", hour: "2-digit", minute: "2-digit" });
    if (removed.has(id)) return "";
    const onclick = () => openMessageOptions(dialogs, app, contacts, address, message, name);
    return h(
      "div",
      { class: ["social-message", isOwn && "own"], dataset: { message: id } },
      h("p", null, h("bdi", { class: "social-author" }, isOwn ? "You" : name), " ", h("time", { class: "muted" }, time), h("span", { dir: "auto" }, text)),
      !isOwn && h("button", { class: "button", "aria-label": `Options for ${name}'s message`, dataset: { key: id }, onclick }, "⋯"),
    );
  }

  const readNew = oneAtATime(async () => {
    if (isGone) return;
    const own = generation;
    /** @type {Wire.NamedChatPage} */
    const page = await client.get(path, latest ? { after: latest, limit: MOST_AT_ONCE } : {});
    if (own !== generation || isGone) return;
    const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
    // A page that doesn't reach back to what is shown replaces it.
    if (!latest || page.earlier !== null) (render(lines), (earlier = page.earlier));
    lines.append(...page.messages.map((message) => line(message, page.names)));
    [older.hidden, empty.hidden] = [earlier === null, lines.hasChildNodes()];
    if (isAtEnd || !latest || page.messages.at(-1)?.player === actor) scroller.scrollTop = scroller.scrollHeight;
    // On a phone, a match's chat is below its board.
    const writer = page.messages.findLast(({ player }) => player !== actor)?.player;
    if (writer && hasRead && people.length && scroller.getBoundingClientRect().top > innerHeight) {
      app.toast(`${nameFrom(page.names, writer)} wrote in the chat below.`);
    }
    [latest, hasRead] = [page.latest, true];
    await markRead();
  }, pauseMs);

  async function readEarlier() {
    const [before, own] = [earlier, generation];
    /** @type {Wire.NamedChatPage} */
    const page = await client.get(path, { before });
    if (before !== earlier || own !== generation) return;
    const below = scroller.scrollHeight - scroller.scrollTop;
    lines.prepend(...page.messages.map((message) => line(message, page.names)));
    older.hidden = (earlier = page.earlier) === null;
    scroller.scrollTop = scroller.scrollHeight - below;
  }

  async function markRead() {
    if (!isWithFriend || document.hidden || latest <= markedRead) return;
    await contacts.markRead(address, (markedRead = latest));
  }

  // The same text keeps its id until it is known to have arrived, so sending it again can't double it.
  let draft = { id: "", text: "" };
  let isSending = false;
  /** @param {Event} event */
  async function send(event) {
    event.preventDefault();
    const text = input.value;
    if (isSending || !text.trim()) return;
    if (draft.text !== text) draft = { id: client.newId(), text };
    [isSending, problem.hidden] = [true, true];
    try {
      const length = [...text.trim()].length;
      if (length > MAX_CHARS) throw new Error(`a message has at most ${MAX_CHARS} characters, and this has ${length}`);
      await client.request("POST", path, draft);
      draft = { id: "", text: "" };
      // What was typed meanwhile stays.
      if (input.value.startsWith(text)) input.value = input.value.slice(text.length);
      readNew();
    } catch (error) {
      problem.hidden = false;
      render(problem, refusalText(error));
    }
    isSending = false;
  }

  function whyNotWrite() {
    const { silence, friends, blocked } = contacts.view;
    const until = silence && new Date(silence.until).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    if (silence) return `A moderator has silenced you until ${until}. ${sentence(silence.reason)}`;
    if (!isWithFriend || friends.includes(address)) return null;
    return blocked.includes(address) ? "You have blocked this player." : "You can write only to your friends.";
  }

  /** @param {Wire.Update["events"]} events */
  function onContacts(events) {
    const why = whyNotWrite();
    [obstacle.textContent, obstacle.hidden, writing.hidden] = [why, !why, !!why];
    if (events.some(({ type }) => /^player_(un)?(muted|blocked)$/.test(type))) readAfresh();
  }

  function readAfresh() {
    [latest, generation, hasRead] = [0, generation + 1, false];
    readNew();
  }

  /** @param {Wire.Update} update */
  function onSignals({ events }) {
    // Signals begin here, so a message may have come or gone unheard.
    if (!events.length) return readAfresh();
    for (const { type, room, id } of events) {
      if (room !== address) continue;
      if (type === "chat_posted") readNew();
      if (type !== "chat_removed") continue;
      removed.add(id);
      lines.querySelector(`[data-message="${CSS.escape(id)}"]`)?.remove();
    }
  }

  onContacts([]);
  if (isWithFriend) contacts.reading = address;
  const stops = [contacts.listen(onContacts), client.subscribe("signals", { onUpdate: onSignals })];
  document.addEventListener("visibilitychange", markRead);
  return () => {
    isGone = true;
    if (contacts.reading === address) contacts.reading = null;
    document.removeEventListener("visibilitychange", markRead);
    stops.forEach((stop) => stop());
  };
}
