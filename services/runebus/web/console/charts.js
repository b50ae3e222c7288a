// Charts in SVG. Widths are percentages, so that their text keeps its size on any screen.

/** @import { Rate } from "../client/types.js" */
/** @import { Child } from "../ui/dom.js" */

import { h, s } from "../ui/dom.js";
import { cellsOf, csvButton } from "./download.js";
import { number, plainTable } from "./parts.js";

const DAY_MS = 86_400_000;
const ROWS_SHOWN = 14;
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

/** @param {string} caption @param {string[]} headings @param {Child[][]} data What its CSV holds. @param {Child[]} children */
const chart = (caption, headings, data, ...children) =>
  h(
    "figure",
    { class: "chart" },
    h("figcaption", null, caption),
    data.length ? [csvButton(caption, () => cellsOf(headings, data)), children] : h("p", { class: "muted" }, "Nothing yet."),
  );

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
  const hasMarks = rows.some(({ mark }) => mark !== undefined);
  const headings = ["Name", "#Count", "#Of", "#Rate", "#Low", "#High", ...(hasMarks ? ["#Compared with"] : [])];
  const data = rows.map(({ label, rate: { count, of, rate, low, high }, mark }) => [label, count, of, rate, low, high, mark].slice(0, headings.length));
  return chart(caption, headings, data, h("ul", null, drawn));
}

/** @param {string} caption @param {[label: string, value: number, note?: string][]} rows */
export function bars(caption, rows) {
  const most = Math.max(...rows.map(([, value]) => value)) || 1;
  const bar = (/** @type {number} */ value) =>
    s("rect", { class: "chart-bar", width: at(value / most), y: 5, height: 12, rx: 2 });
  return chart(
    caption,
    ["Name", "#Value"],
    rows.map(([label, value]) => [label, value]),
    h(
      "ul",
      null,
      rows.map(([label, value, note = ""]) => row(label, bar(value), number(value), note)),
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
 * @param {(value: number) => string} [format]
 */
export function columns(caption, days, series, format = number) {
  if (!days.length) return chart(caption, [], []);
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
      s("title", null, `${day.day}: ${wholeName} ${format(whole(day))}, ${partName} ${format(part(day))}`),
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
  const headings = ["Day", ...Object.keys(series).map((name) => `#${name}`)];
  const valuesOf = (/** @type {Day} */ day) => Object.values(series).map((value) => value(day));
  return chart(
    caption,
    headings,
    days.map((day) => [day.day, ...valuesOf(day)]),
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
      plainTable(headings, days.map((day) => [day.day, ...valuesOf(day).map(format)])),
    ),
  );
}

/** A table with a caption, to stand among charts. A long one folds its later rows away.
 * @param {string} caption @param {string[]} headings @param {Child[][]} rows */
export function tableChart(caption, headings, rows) {
  const rest = rows.slice(ROWS_SHOWN);
  const folded = rest.length > 0 && h("details", null, h("summary", null, `${number(rest.length)} more`), plainTable(headings, rest));
  return chart(caption, headings, rows, plainTable(headings, rows.slice(0, ROWS_SHOWN)), folded);
}

/** Charts side by side, as far as they fit. @param {Child[]} charts */
export const chartGrid = (...charts) => h("div", { class: "chart-pair" }, charts);
