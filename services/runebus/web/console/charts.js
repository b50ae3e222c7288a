// Charts in SVG. Widths are percentages, so that their text keeps its size on any screen.

/** @import { Rate } from "../client/types.js" */
/** @import { Child } from "../ui/dom.js" */

import { h, s } from "../ui/dom.js";
import { number, table } from "./parts.js";

const DAY_MS = 86_400_000;
const PLOT = { top: 18, height: 130 };

const at = (/** @type {number} */ fraction) => `${(100 * fraction).toFixed(2)}%`;
export const percent = (/** @type {number | null} */ rate) =>
  rate === null ? "–" : `${(100 * rate).toFixed(rate > 0 && rate < 0.1 ? 2 : 1)}%`;

/** @param {string} label @param {Child} drawing @param {string} value @param {string} note */
const row = (label, drawing, value, note) =>
  h(
    "li",
    null,
    h("span", null, label),
    s(
      "svg",
      { height: 22, "aria-hidden": true },
      s("line", { class: "chart-grid", x2: "100%", y1: 11, y2: 11 }),
      drawing,
    ),
    h("span", null, h("b", null, value), h("small", null, note)),
  );

/** @param {string} caption @param {Child[]} children */
const chart = (caption, ...children) => h("figure", { class: "chart" }, h("figcaption", null, caption), children);

/**
 * A dot for each rate, a bar for its interval, and a tick for what it is compared with. Each scale starts at 0.
 * @param {string} caption @param {{label: string, rate: Rate, mark?: number, most?: number, note?: string}[]} rows
 */
export function intervals(caption, rows) {
  const drawn = rows.map(({ label, rate: { rate, low, high, count, of }, mark, most = 1, note }) =>
    row(
      label,
      [
        s("rect", { class: "chart-band", x: at(low / most), width: at((high - low) / most), y: 6, height: 10, rx: 5 }),
        mark !== undefined && s("line", { class: "chart-mark", x1: at(mark / most), x2: at(mark / most), y2: 22 }),
        rate !== null && s("circle", { class: "chart-dot", cx: at(rate / most), cy: 11, r: 5 }),
      ],
      percent(rate),
      `${percent(low)} to ${percent(high)} · ${note ?? `${number(count)} of ${number(of)}`}`,
    ),
  );
  return chart(caption, h("ul", null, drawn));
}

/** @param {string} caption @param {[label: string, value: number][]} rows */
export function bars(caption, rows) {
  const most = Math.max(...rows.map(([, value]) => value)) || 1;
  const bar = (/** @type {number} */ value) =>
    s("rect", { class: "chart-bar", width: at(value / most), y: 5, height: 12, rx: 2 });
  return chart(
    caption,
    h(
      "ul",
      null,
      rows.map(([label, value]) => row(label, bar(value), number(value), "")),
    ),
  );
}

/** The least of 2, 4, 6, 8, 10, 20... that holds `value`: each has a whole half. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

/**
 * A column for each day, with a narrower one for a part of it. Days with no figures stay empty.
 * @template {{day: string}} Day
 * @param {string} caption @param {Day[]} days
 * @param {Record<string, (day: Day) => number>} series The whole, its part, and any more for the table.
 */
export function columns(caption, days, series) {
  if (!days.length) return chart(caption, h("p", { class: "muted" }, "Nothing yet."));
  const [[wholeName, whole], [partName, part]] = Object.entries(series);
  const offset = (/** @type {Day} */ { day }) => (Date.parse(day) - Date.parse(days[0].day)) / DAY_MS;
  const last = days[days.length - 1];
  const slots = Math.max(offset(last) + 1, 7);
  const most = roundUp(Math.max(...days.map(whole)));
  const y = (/** @type {number} */ value) => PLOT.top + PLOT.height * (1 - value / most);
  /** @param {Day} day @param {number} value @param {string} style @param {number} width */
  const column = (day, value, style, width) =>
    s(
      "rect",
      {
        class: style,
        x: at((offset(day) + (1 - width) / 2) / slots),
        width: at(width / slots),
        y: y(value),
        height: y(0) - y(value),
      },
      s("title", null, `${day.day}: ${wholeName} ${number(whole(day))}, ${partName} ${number(part(day))}`),
    );
  const plot = s(
    "svg",
    { role: "img", "aria-label": caption, height: y(0) + 22, class: "chart-plot" },
    [0, most / 2, most].map((value) => [
      s("line", { class: "chart-grid", x2: "100%", y1: y(value), y2: y(value) }),
      s("text", { x: -6, y: y(value) + 4, "text-anchor": "end" }, value.toLocaleString("en", { notation: "compact" })),
    ]),
    days.map((day) => [column(day, whole(day), "chart-bar", 0.8), column(day, part(day), "chart-part", 0.36)]),
    s("text", { y: y(0) + 17 }, days[0].day),
    offset(last) >= 4 && s("text", { x: at((offset(last) + 1) / slots), y: y(0) + 17, "text-anchor": "end" }, last.day),
  );
  const rows = days.map((day) => [day.day, ...Object.values(series).map((value) => number(value(day)))]);
  return chart(
    caption,
    plot,
    h(
      "p",
      { class: "chart-key" },
      h("i", { class: "chart-bar" }),
      wholeName,
      h("i", { class: "chart-part" }),
      partName,
    ),
    h(
      "details",
      null,
      h("summary", null, "As a table"),
      table(["Day", ...Object.keys(series).map((name) => `#${name}`)], rows),
    ),
  );
}

/** Charts side by side, as far as they fit. @param {Child[]} charts */
export const chartGrid = (...charts) => h("div", { class: "chart-pair" }, charts);
