// The page of the leaderboards besides the ladders.

/** @import { App } from "../../helpers.js" */
/** @import * as Wire from "../../wire.js" */

import { h, panel, render } from "../../helpers.js";
import { showBoard } from "./board.js";

/** @param {App} app @returns {Promise<Wire.BoardView[]>} */
const boardsOf = async ({ client }) => (await client.get("/v1/boards")).boards;

/** @param {HTMLElement} root @param {App} app */
export async function linkToBoards(root, app) {
  if ((await boardsOf(app)).some(({ ladder }) => !ladder)) render(root, h("a", { class: "button", href: "#/boards" }, "Other leaderboards"));
}

/** @param {HTMLElement} root @param {App} app */
export async function listBoards(root, app) {
  const links = (await boardsOf(app)).filter(({ ladder }) => !ladder).map(({ id, name }) => h("a", { class: "button", href: `#/boards/${id}` }, name));
  if (links.length) render(root, panel("Leaderboards", h("div", { class: "row" }, links)));
}

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const all = await boardsOf(app);
  const boards = all.filter(({ ladder }) => !ladder);
  const shown = app.params[0] ? boards.find(({ id }) => id === app.params[0]) : boards[0];
  const tabs = boards.map(({ id, name }) => h("a", { class: "button", href: `#/boards/${id}`, "aria-current": id === shown?.id && "page" }, name));
  const panels = h("div", { class: "columns" });
  render(root,
    h("header", { class: "boards-head" },
      h("h1", null, shown?.name ?? "Leaderboards"),
      h("nav", { class: "row", "aria-label": "Leaderboards" }, tabs, all.length > boards.length && h("a", { class: "button", href: "#/ladder" }, "The ladder"))),
    h("p", { class: "muted" }, shown?.text ?? (boards.length ? "There is no such leaderboard. Choose one of those above." : "This server has no other leaderboards at present.")),
    panels);
  return shown && showBoard(panels, app, shown.id);
}
