/** @import * as Wire from "../../client/types.js" */
/** @import { RunebusClient } from "../../client/runebus.js" */
/** @import { Recording } from "./recording.js" */

import { h, render } from "../../ui/dom.js";
import { hostedGames } from "../../ui/games.js";
import { botName } from "../../ui/names.js";
import { refusalText } from "../../ui/text.js";
import { failure, field, hashFor } from "../parts.js";

/** Ask who is to sit in a fork, and open it.
 * @param {HTMLElement} root @param {RunebusClient} client @param {Recording} recording @param {number} at
 * @param {(actor: string) => string} nameOf */
export function offerFork(root, client, { stream, created }, at, nameOf) {
  const props = { required: true, maxlength: 200, list: "fork-bots", autocomplete: "off" };
  const inputs = created.seats.map((actor) => h("input", { ...props, value: nameOf(actor) }));
  const [problem, suggestions] = [h("div"), h("datalist", { id: "fork-bots" })];
  const labelOf = (/** @type {string} */ bot) => botName(bot, created.game);
  const bots = hostedGames(client).then(
    (games) => games.find(({ name }) => name === created.game)?.bots ?? [],
    () => /** @type {string[]} */ ([]),
  );
  bots.then((names) => render(suggestions, names.map((bot) => h("option", { value: labelOf(bot) }))));
  // One id for one choice of seats, so that a second click makes no second fork.
  let id = client.newId();
  /** The request that may yet make a fork. It settles when no more of its tries will be sent. @type {Promise<any> | null} */
  let asked = null;

  /** @param {HTMLInputElement} input @param {number} seat @returns {Promise<string>} */
  async function actorIn({ value, defaultValue }, seat) {
    const typed = value.trim();
    if (typed === defaultValue) return created.seats[seat];
    const bot = (await bots).find((each) => [labelOf(each).toLowerCase(), `bot.${each}`].includes(typed.toLowerCase()));
    if (bot) return `bot.${bot}.${seat}`;
    if (/^(player|bot)\./.test(typed)) return typed;
    return (await client.get("/v1/operator/account", { player: typed })).actor;
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (create.ariaDisabled) return;
    create.ariaDisabled = "true";
    seating.disabled = true;
    render(problem, h("p", { class: "muted", role: "status" }, "Creating the fork…"));
    try {
      const seats = await Promise.all(inputs.map(actorIn));
      if (!dialog.open) return;
      /** @type {Wire.Outcome} */
      const outcome = await (asked = client.request("POST", `/v1/operator/matches/${stream}/forks`, { id, at, seats }));
      if (!dialog.open) return;
      asked = null;
      if (outcome.error) throw outcome.error;
      location.hash = hashFor("match", outcome.stream);
    } catch (error) {
      const isOpen = asked && ["outcome_unknown", "unreachable", "busy"].includes(Object(error).code);
      if (!isOpen) asked = null;
      render(problem, failure(isOpen ? "The fork hasn't been made yet. Try again, or cancel it." : refusalText(error)));
    }
    create.ariaDisabled = null;
    // Other seats would be a second fork, beside the one that waits.
    seating.disabled = asked !== null;
  }

  function onclose() {
    dialog.remove();
    if (asked) cancel(root, client, id, asked);
  }

  const create = h("button", { class: "button primary" }, "Create the fork");
  const seating = h("fieldset", { class: "console-page" }, inputs.map((input, seat) => field(`Seat ${seat}`, input)));
  const form = h(
    "form",
    { class: "console-page", onsubmit, oninput: () => (id = client.newId()) },
    h("h2", null, `Fork from step ${at}`),
    h(
      "p",
      { class: "muted" },
      "The fork is unrated and has new dice. Whoever sits in it finds it in their lobby, and sees that seat's secrets. ",
      "Give a player's name, or choose one of the game's bots.",
    ),
    seating,
    suggestions,
    problem,
    h("div", { class: "row" }, create, h("button", { class: "button", type: "button", onclick: () => dialog.close() }, "Cancel")),
  );
  const dialog = h("dialog", { class: "console-dialog", "aria-label": `Fork from step ${at}`, onclose }, form);
  root.appendChild(dialog).showModal();
}

/** A request can't be taken off the bus, so the fork is aborted right behind it.
 * @param {HTMLElement} root @param {RunebusClient} client @param {string} id @param {Promise<unknown>} asked */
async function cancel(root, client, id, asked) {
  const notice = h("p", { class: "console-plan", role: "status" }, "Cancelling the fork…");
  root.prepend(notice);
  const abort = () => client.request("DELETE", `/v1/operator/forks?id=${encodeURIComponent(id)}`);
  // At once, in case the tab is closed, and again behind the request's last try.
  await Promise.allSettled([abort(), asked]);
  try {
    await abort();
    notice.textContent = "The fork is cancelled.";
  } catch (error) {
    notice.textContent =
      Object(error).code === "outcome_unknown"
        ? "The match service isn't answering. When it does, the fork will end before anybody can play."
        : `The fork may still be made, and can then be aborted from its page. ${refusalText(error)}`;
  }
}
