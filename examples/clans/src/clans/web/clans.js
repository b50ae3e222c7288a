// The player's own clan, which follows their membership, and the standings.

import { button, field, follow, form, h, namesOf, number, panel, render } from "../../helpers.js";

/** @typedef {{clan: string, name: string, members: number, wins: number}} Standing */

const REFRESH_MS = 2000;

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const { client, toast } = app, own = h("div"), standings = h("div");
  /** @type {{clan: string | null, leaving: string | null}} */
  let membership = { clan: null, leaving: null };
  let latest = 0;

  /** @param {string} stream @param {{type: string, name?: string}} command */
  async function send(stream, command) {
    const { error } = await client.send(stream, command);
    if (error) throw new Error(error.message);
  }

  /** @param {string} stream @param {string} type */
  const sending = (stream, type) => () => send(stream, { type }).catch((error) => toast(error.message));

  const name = h("input", { required: true, "data-key": "name" });
  const founding = panel("Found a clan", form("Found", () => send("clan", { type: "found", name: name.value }), field("Name", name)));

  /** @param {string} clan */
  async function ownClan(clan) {
    const { view } = await client.get(`/v1/streams/${clan}`, { include: "view" });
    const nameOf = await namesOf(client, view.members);
    return panel(view.name, h("p", null, `Wins: ${number(view.wins)}`),
      h("ul", null, view.members.map((/** @type {string} */ each) => h("li", null, nameOf(each)))),
      button("leave", "Leave", sending("membership", "leave")));
  }

  /** @param {Standing[]} clans @param {boolean} isFree */
  function table(clans, isFree) {
    const cell = (/** @type {number} */ count) => h("td", { class: "number" }, number(count));
    return h("table", { class: "table" },
      h("thead", null, h("tr", null, h("th", null, "Clan"), ["Members", "Wins", ""].map((text) => h("th", { class: "number" }, text)))),
      h("tbody", null, clans.map((each) => h("tr", null, h("td", null, each.name), cell(each.members), cell(each.wins),
        h("td", { class: "number" }, isFree && button(each.clan, "Join", sending(each.clan, "join")))))));
  }

  async function draw() {
    const { clan, leaving } = membership, mine = ++latest;
    const [clans, shown] = await Promise.all([
      client.get("/v1/clans"),
      // The clan refuses a reader until it has admitted them, a moment after they have entered.
      clan ? ownClan(clan).catch(() => panel("Joining…")) : leaving ? panel("Leaving…") : founding,
    ]);
    if (mine !== latest) return;
    if (!shown.isConnected) render(own, shown);
    render(standings, panel("Standings", clans.length ? table(clans, !clan && !leaving) : h("p", null, "There are no clans yet.")));
  }

  const redraw = () => draw().catch(console.warn);
  const stop = await follow(app, "membership", ({ view, events }) => {
    if (events.some((event) => event.type === "entry_declined")) toast("You can be in only one clan.");
    membership = view ?? membership;
    redraw();
  });
  const timer = setInterval(redraw, REFRESH_MS);
  render(root, h("h1", null, "Clans"), h("div", { class: "columns" }, own, standings));
  return () => (clearInterval(timer), stop());
}
