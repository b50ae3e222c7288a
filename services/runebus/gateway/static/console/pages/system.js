/** @import * as Wire from "../../client/types.js" */
/** @import { Page, Visit } from "../parts.js" */

import { h, render } from "../../ui/dom.js";
import { badge, failure, figures, message, number, pagedTable, panel, table, traceHash, when } from "../parts.js";

const REFRESH_MS = 5000;
const MOST_COUNTED = 1000;
const BEHIND_SECONDS = 5;

const megabytes = (/** @type {number} */ bytes) => `${number(bytes / 1e6)} MB`;

const advice = () =>
  h(
    "p",
    { class: "muted" },
    "Once its cause is mended, run ",
    h("code", null, "runebus dead-letters retry LETTER"),
    ".",
  );

/** @type {Page} */
export async function systemPage(root, { client, signal }) {
  const verdict = h("p", { role: "status" });
  const [health, letters, duties] = [0, 1, 2].map(() => h("div", { class: "console-page" }));
  root.append(h("div", { class: "row" }, h("h1", null, "System"), verdict), health, letters, duties);
  let counted = "";

  async function refresh() {
    /** @type {Wire.Status} */
    const status = await client.get("/v1/operator/status");
    const needsAttention = status.warnings.length + status.stuck.length + Object.keys(status.dead_letters).length > 0;
    const text = needsAttention ? "Needs attention" : "All is well";
    if (verdict.textContent !== text) render(verdict, badge(text, needsAttention ? "bad" : "good"));
    render(health, overview(status));
    render(duties, panel("Service lag", lags(status.duties)));
    // Drawing them again would close the one that is being read.
    if (counted !== JSON.stringify(status.dead_letters))
      render(
        letters,
        panel("Dead letters", await deadLetters(client), Object.keys(status.dead_letters).length > 0 && advice()),
      );
    counted = JSON.stringify(status.dead_letters);
  }

  async function keepFresh() {
    if (signal.aborted) return;
    if (!document.hidden) await refresh().catch((error) => (render(verdict), render(health, failure(error))));
    setTimeout(keepFresh, REFRESH_MS);
  }
  await refresh();
  setTimeout(keepFresh, REFRESH_MS);
}

/** @param {Wire.Status} status */
function overview({ server, partitions, dead_letters, stuck, warnings }) {
  const sagas = stuck.map(({ trace, cause }) => [
    h("a", { href: traceHash(trace), dataset: { key: trace } }, trace),
    h("div", { class: "console-wrap" }, cause),
  ]);
  return [
    panel(
      server.version,
      figures([
        ["Memory", megabytes(server.used_memory) + (server.max_memory ? ` of ${megabytes(server.max_memory)}` : "")],
        ["Partitions", partitions],
        ["Dead letters", number(Object.values(dead_letters).reduce((sum, count) => sum + count, 0))],
        ["Stuck", stuck.length],
      ]),
      warnings.map((warning) => h("p", { class: "console-failure" }, `Warning: ${warning}`)),
    ),
    stuck.length > 0 && panel("Stuck sagas", table(["Trace", "Why"], sagas)),
  ];
}

/** The most behind first. @param {Wire.Lag[]} duties */
function lags(duties) {
  const rows = [...duties]
    .sort((a, b) => b.seconds - a.seconds)
    .map(({ duty, partition, backlog, seconds, owner }) => [
      duty,
      [seconds >= BEHIND_SECONDS && badge("behind", "bad"), ` ${number(seconds)} s`],
      number(backlog) + (backlog >= MOST_COUNTED ? "+" : ""),
      partition,
      owner ? h("code", { class: "muted" }, owner) : badge("nobody", "bad"),
    ]);
  return table(["Duty", "#Lag", "#Backlog", "Partition", "Owner"], rows);
}

/** @param {Visit["client"]} client */
function deadLetters(client) {
  return pagedTable(["Letter", "Message", "Error"], "There are none.", async (offset) => {
    /** @type {Wire.DeadLetterPage} */
    const { letters, next } = await client.get("/v1/operator/dead-letters", { offset });
    const rows = letters.map(({ name, at, stream, reader, message: sent, error }) => [
      [h("code", null, name), h("div", { class: "muted" }, when(at))],
      [h("div", null, `${sent.actor} to ${stream}`, reader && `, read by ${reader}`), message(sent.command)],
      h("details", null, h("summary", null, error.trim().split("\n").at(-1)), h("pre", { tabindex: 0 }, error)),
    ]);
    return { rows, next };
  });
}
