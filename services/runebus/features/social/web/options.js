// What can be done about another player, and about a message of theirs.

/** @import { App, Child } from "../../helpers.js" */
/** @import { Contacts } from "./contacts.js" */

import { askFirst, button, check, checkbox, explain, field, h, openDialog, select } from "../../helpers.js";

const COMPLAINTS = /** @type {const} */ ([
  ["abuse", "Abuse or harassment"],
  ["spam", "Spam or a scam"],
  ["cheating", "Cheating"],
  ["other", "Something else"],
]);

/** A dialog that closes when any of its buttons is chosen. @param {HTMLElement} root @param {string} title @param {Child[]} children */
export function openChoices(root, title, ...children) {
  /** @param {Event} event */
  const closeIfChosen = ({ target }) => target instanceof Element && target.closest("button") && dialog.close();
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", null, title),
    h("div", { class: "form" }, children, h("div", { class: "row" }, button("back", "Back", () => {}))),
  );
  dialog.addEventListener("click", closeIfChosen, true);
  root.append(dialog);
  dialog.showModal();
}

/** @param {Child[]} buttons */
export const choices = (...buttons) => h("div", { class: "social-choices" }, buttons);

/** @param {App} app @param {Contacts} contacts @param {string} player @param {string} name */
export async function block({ toast }, contacts, player, name) {
  const detail = `Their messages, requests, challenges and invitations won't reach you, and you stop being friends if you are. ${name} isn't told.`;
  if (!(await askFirst(`Block ${name}?`, detail, "Block"))) return;
  await contacts.ask("block_player", player);
  toast(`${name} is blocked.`);
}

/** The buttons that fit how the two stand. @param {App} app @param {Contacts} contacts @param {string} player @param {string} name */
export function aboutPlayer(app, contacts, player, name) {
  const { friends, requests_sent: sent, requests_received: received, blocked, muted } = contacts.view;
  /** @param {string} label @param {string} type @param {string} done */
  const action = (label, type, done) => button(`${type} ${player}`, label, () => contacts.ask(type, player).then(() => app.toast(done)));
  if (blocked.includes(player)) return [action("Unblock", "unblock_player", `${name} is no longer blocked.`)];

  async function remove() {
    if (await askFirst(`Remove ${name} from your friends?`, "You can no longer write to each other, or see each other online.", "Remove")) {
      await contacts.ask("remove_friend", player);
    }
  }
  let friendship = action("Add as a friend", "add_friend", `You have asked ${name} to be friends.`);
  if (friends.includes(player)) friendship = button(`remove ${player}`, "Remove from friends", remove);
  else if (sent.includes(player)) friendship = action("Withdraw my friend request", "remove_friend", "Your request is withdrawn.");
  else if (received.includes(player)) friendship = action("Accept their friend request", "add_friend", `You and ${name} are friends.`);
  return [
    friendship,
    muted.includes(player)
      ? action("Unmute", "unmute_player", `You see ${name}'s messages again.`)
      : explain(action("Mute", "mute_player", `${name} is muted. You can undo that on the Friends page.`), "Hides their messages in every chat. They aren't told."),
    button(`block ${player}`, "Block", () => block(app, contacts, player, name)),
  ];
}

/**
 * @param {HTMLElement} root @param {App} app @param {Contacts} contacts @param {string} room
 * @param {import("../../wire.js").ChatMessage} message @param {string} name Its author's.
 */
export function openMessageOptions(root, app, contacts, room, { id, player, text }, name) {
  const quote = () => h("blockquote", { class: "social-quote", dir: "auto" }, text);

  function askWhy() {
    const [complaint, alsoBlock] = [select(COMPLAINTS), checkbox(false)];
    async function submit() {
      await app.client.request("POST", `/v1/chat/${room}/reports`, { player, id, complaint: complaint.value });
      if (alsoBlock.checked) await contacts.ask("block_player", player);
      app.toast("Thank you. A moderator will read it.");
    }
    const note = h("p", { class: "muted" }, `A moderator reads this message and the few before it. ${name} isn't told who reported it.`);
    openDialog(root, `Report ${name}'s message`, "Report", submit, [quote(), field("What is wrong", complaint), check(`Block ${name} too`, alsoBlock), note]);
  }
  openChoices(root, name, quote(), choices(button("report", "Report this message", askWhy), aboutPlayer(app, contacts, player, name)));
}
