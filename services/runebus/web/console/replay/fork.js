/** @import { RunebusClient } from "../../client/runebus.js" */
/** @import { Recording } from "./recording.js" */

import { h, render } from "../../ui/dom.js";
import { actorOf, failure, field, hashFor } from "../parts.js";

/** Ask who is to sit in a fork, and open it.
 * @param {HTMLElement} root @param {RunebusClient} client @param {Recording} recording @param {number} at
 * @param {(actor: string) => string} nameOf */
export function offerFork(root, client, { stream, created }, at, nameOf) {
  const inputs = created.seats.map((actor) => h("input", { value: nameOf(actor), required: true, maxlength: 200 }));
  const problem = h("div");
  // One id for one choice of seats, so that a second click makes no second fork.
  let id = client.newId();

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const seats = await Promise.all(inputs.map((input) => actorOf(client, input.value.trim())));
      const outcome = await client.request("POST", `/v1/operator/matches/${stream}/forks`, { id, at, seats });
      if (outcome.error) render(problem, failure(outcome.error.message));
      else location.hash = hashFor("match", outcome.stream);
    } catch (error) {
      render(problem, failure(error));
    }
  }

  const form = h(
    "form",
    { class: "console-page", onsubmit, oninput: () => (id = client.newId()) },
    h("h2", null, `Fork from step ${at}`),
    h(
      "p",
      { class: "muted" },
      "The fork is unrated and has new dice. Whoever sits in it sees that seat's secrets. Give names or actors.",
    ),
    inputs.map((input, seat) => field(`Seat ${seat}`, input)),
    problem,
    h(
      "div",
      { class: "row" },
      h("button", { class: "button primary" }, "Create the fork"),
      h("button", { class: "button", type: "button", onclick: () => dialog.close() }, "Cancel"),
    ),
  );
  const dialog = h("dialog", { "aria-label": `Fork from step ${at}`, onclose: () => dialog.remove() }, form);
  root.appendChild(dialog).showModal();
}
