import { actionButton, actionLog, number, pagedTable, panel } from "../../console-helpers.js";
import { h } from "../../helpers.js";

const PAGE = 50;

/** @type {import("../../console-helpers.js").Console} */
export default {
  pages: { clans: { label: "Clans", mount, support: true } },
};

/** @param {HTMLElement} root @param {import("../../console-helpers.js").Visit} visit */
async function mount(root, visit) {
  const clans = await pagedTable(["Clan", "#Members", "#Wins", "Actions"], "There are no clans yet.", async (offset) => {
    /** @type {{clan: string, name: string, members: number, wins: number}[]} */
    const page = await visit.client.get("/v1/clans", { offset, limit: PAGE });
    const rows = page.map(({ clan, name, members, wins }) => [
      name,
      number(members),
      number(wins),
      actionButton(visit, "rename_clan", "Rename", clan),
    ]);
    return { rows, next: page.length < PAGE ? null : (offset ?? 0) + PAGE };
  });
  const log = await actionLog(visit, { action: "rename_clan" }, "No clan has been renamed.");
  root.append(h("h1", null, "Clans"), panel("Standings", clans), panel("What operators have done", log));
}
