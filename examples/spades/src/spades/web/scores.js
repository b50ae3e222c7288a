// The score above the table, and the sheet of all hands below it.

/** @import { Score, View, Viewer } from "./types.js" */

import { explain, h, number, signed } from "../../helpers.js";

/** @param {number} bid */
export const bidText = (bid) => (bid ? String(bid) : "nil");

/** The viewer's team comes first. @param {Viewer} viewer */
function teams({ own, nameOfSeat }) {
  if (own === null) return [0, 1].map((team) => ({ team, name: `${nameOfSeat(team)} and ${nameOfSeat(team + 2)}` }));
  return ["Us", "Them"].map((name, place) => ({ team: (own + place) % 2, name }));
}

/** @param {View} view @param {Viewer} viewer @param {{bag_limit: number, bag_penalty: number}} scoring */
export function scoreboard(view, viewer, { bag_limit, bag_penalty }) {
  const [ours, theirs] = teams(viewer).map(({ team, name }) => {
    const { total = 0, bags = 0 } = view.sheet.at(-1)?.[team] ?? {};
    const meaning = `A bag is a trick beyond the team's bid. Each ${bag_limit} bags cost ${bag_penalty} points.`;
    const details = h("span", null, h("bdi", null, name), explain(h("small", null, `${bags}/${bag_limit} bags`), meaning));
    return h("p", { class: "spades-score" }, details, h("b", null, number(total)));
  });
  const progress = `Hand ${view.number} · to ${number(view.length.target)}`;
  const spades = view.spades_broken ? "Spades are broken" : "Spades unbroken";
  const broken = explain(h("small", null, spades), "Nobody may lead a spade until one has been played on another suit.");
  return [ours, h("p", { class: "spades-progress" }, progress, broken), theirs];
}

/** @param {View} view @param {Viewer} viewer */
export function sheet(view, viewer) {
  if (!view.sheet.length) return null;
  const order = teams(viewer);
  /** @param {Score} score */
  const cells = ({ bids, tricks, points, total }) => [
    h("td", null, `Bid ${bids.map(bidText).join(" + ")}`, h("small", null, `took ${tricks.join(" + ")}`)),
    h("td", { class: "number" }, h("b", null, number(total)), h("small", null, signed(points))),
  ];
  const names = order.map(({ name }) => h("th", { colspan: 2, scope: "colgroup" }, name));
  const rows = view.sheet.map((scores, hand) =>
    h("tr", null, h("th", { scope: "row" }, hand + 1), order.map(({ team }) => cells(scores[team]))),
  );
  return h(
    "table",
    { class: "table", "aria-label": "Score sheet" },
    h("thead", null, h("tr", null, h("th", { scope: "col" }, "Hand"), names)),
    h("tbody", null, rows.reverse()),
  );
}
