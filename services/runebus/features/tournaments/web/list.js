// The tournaments that are coming or being played, and those that are over.

/** @import * as Wire from "../../wire.js" */

import { button, h, panel, render, useStylesheet } from "../../helpers.js";
import { amountText, bundleText, stage, statusBadge, subtitle } from "./words.js";

await useStylesheet(new URL("tournaments.css", import.meta.url));

const PAGE = 20;
const REFRESH_MS = 15_000;

/** @type {import("../../helpers.js").Mount} */
export async function mount(root, { client }) {
  const [current, past] = [h("div"), h("div")];

  /** @param {HTMLElement} place @param {string} which @param {string} nothing */
  function lister(place, which, nothing) {
    let offset = 0;
    async function load(from = offset) {
      /** @type {Wire.TournamentList} */
      const { tournaments, has_more, called } = await client.get("/v1/tournaments", { which, offset: from, limit: PAGE });
      offset = from;
      render(
        place,
        tournaments.length ? h("ul", { class: "tournament-list" }, tournaments.map((each) => entry(each, called))) : h("p", { class: "muted" }, nothing),
        h("div", { class: "row" },
          offset > 0 && button(`${which} back`, "Back", () => load(offset - PAGE)),
          has_more && button(`${which} more`, "More", () => load(offset + PAGE))),
      );
    }
    return load;
  }

  const loaders = [lister(current, "current", "No tournament is planned just now."), lister(past, "past", "None has been held yet.")];
  const refresh = () => Promise.all(loaders.map((load) => load()));
  await refresh();
  render(root, h("h1", null, "Tournaments"), h("div", { class: "columns" }, panel("Now and next", current), panel("Past", past)));
  // The next refresh makes up for one that fails.
  const timer = setInterval(() => document.hidden || refresh().catch(() => {}), REFRESH_MS);
  return () => clearInterval(timer);
}

/** @param {Wire.ListedTournament} listed @param {Wire.Names} called */
function entry({ tournament, is_entered }, called) {
  const { id, name, fee, currency, prizes, ended_at } = tournament;
  const prize = prizes[0] && bundleText(prizes[0], called);
  const terms = [fee ? `Entry ${amountText(fee, currency, called)}` : "Free entry", prize && `First prize ${prize}`];
  return h(
    "li",
    null,
    h("div", { class: "row" },
      h("a", { href: `#/tournaments/${id}`, dataset: { key: id } }, h("bdi", null, name)),
      statusBadge(tournament),
      is_entered && h("span", { class: "badge good" }, ended_at ? "You entered" : "You're in")),
    h("p", null, subtitle(tournament)),
    h("p", { class: "muted" }, [stage(tournament), ...(ended_at ? [] : terms)].filter(Boolean).join(" · ")),
  );
}
