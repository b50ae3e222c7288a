/** @import * as Wire from "../../client/types.js" */
/** @import { Page, Visit } from "../parts.js" */

import { h, render } from "../../ui/dom.js";
import { actionButton } from "../actions.js";
import { actorLink, withNames } from "../names.js";
import { badge, failure, figures, message, number, pagedTable, panel, table, traceHash, when } from "../parts.js";

const REFRESH_MS = 2000;
const STALE_MS = 7000;
const MOST_COUNTED = 1000;

const megabytes = (/** @type {number} */ bytes) => `${number(bytes / 1e6)} MB`;

/** @type {Page} */
export async function systemPage(root, visit) {
  const { client, signal } = visit;
  const verdict = h("p", { role: "status" });
  const [doubt, health, letters, duties] = [0, 1, 2, 3].map(() => h("div", { class: "console-page" }));
  root.append(h("div", { class: "row" }, h("h1", null, "System"), verdict), doubt, health, letters, duties);
  let counted = "";
  let readAt = 0;
  let staleTimer = 0;

  /** @param {string} text @param {"good" | "bad"} tone */
  const judge = (text, tone) => verdict.textContent !== text && render(verdict, badge(text, tone));

  /** @param {unknown} [error] */
  function markStale(error) {
    judge("Unknown", "bad");
    const age = `The gateway hasn't answered since ${when(readAt)}. The figures below are from then.`;
    render(doubt, h("p", { class: "console-failure" }, age), error !== undefined && failure(error));
  }

  async function refresh() {
    /** @type {Wire.Status} */
    const status = await client.get("/v1/operator/status");
    readAt = status.at;
    // A request to a gateway that is away is repeated for a long time before it fails.
    clearTimeout(staleTimer);
    staleTimer = setTimeout(markStale, STALE_MS);
    judge(status.ok ? "All is well" : "Needs attention", status.ok ? "good" : "bad");
    render(doubt);
    render(health, overview(status));
    render(duties, panel("Services", services(status.services)), panel("Service lag", lags(status)));
    // Drawing them again would close the one that is being read.
    if (counted !== JSON.stringify(status.dead_letters)) render(letters, panel("Dead letters", await deadLetters(visit)));
    counted = JSON.stringify(status.dead_letters);
  }

  async function keepFresh() {
    if (signal.aborted) return;
    await refresh().catch(markStale);
    setTimeout(keepFresh, REFRESH_MS);
  }
  await refresh();
  setTimeout(keepFresh, REFRESH_MS);
}

/** @param {Wire.Status} status */
function overview({ server, partitions, dead_letters, stuck, problems }) {
  const sagas = stuck.map(({ trace, cause }) => [
    h("a", { href: traceHash(trace), dataset: { key: trace } }, trace),
    h("div", { class: "console-wrap" }, withNames(cause)),
  ]);
  const limit = server.max_memory ? ` of ${megabytes(server.max_memory)}` : "";
  const sentences = problems.map(({ message }) => h("li", { class: "console-failure" }, message));
  return [
    problems.length > 0 && panel("Problems", h("ul", null, sentences)),
    panel(
      server.version,
      figures([
        ["Memory", server.has_info ? megabytes(server.used_memory) + limit : "unknown"],
        ["Partitions", partitions],
        ["Dead letters", number(Object.values(dead_letters).reduce((sum, count) => sum + count, 0))],
        ["Stuck", stuck.length],
      ]),
    ),
    stuck.length > 0 && panel("Stuck sagas", table(["Trace", "Why"], sagas)),
  ];
}

/** @param {Wire.ServiceState[]} states */
function services(states) {
  const rows = states.map(({ name, processes, failing }) => [
    name,
    !processes.length ? badge("not running", "bad") : failing.length ? badge("unhealthy", "bad") : badge("running", "good"),
    h("code", { class: "muted" }, processes.join(", ")),
  ]);
  return table(["Service", "State", "Processes"], rows);
}

/** The most behind first. @param {Wire.Status} status */
function lags({ duties, problems }) {
  const lagging = new Set(problems.filter(({ cause }) => cause === "lagging").map(({ service }) => service));
  const rows = [...duties]
    .sort((a, b) => b.seconds - a.seconds)
    .map(({ duty, partition, backlog, seconds, owner, service }) => [
      duty,
      [backlog > 0 && lagging.has(service) && badge("behind", "bad"), ` ${number(seconds)} s`],
      number(backlog) + (backlog >= MOST_COUNTED ? "+" : ""),
      partition,
      owner ? h("code", { class: "muted" }, owner) : badge("nobody", "bad"),
    ]);
  return table(["Duty", "#Lag", "#Backlog", "Partition", "Owner"], rows);
}

/** @param {Visit} visit */
function deadLetters(visit) {
  return pagedTable(["Letter", "Message", "Error", "Once it is mended"], "There are none.", async (offset) => {
    /** @type {Wire.DeadLetterPage} */
    const { letters, next } = await visit.client.get("/v1/operator/dead-letters", { offset });
    const rows = letters.map(({ name, at, stream, reader, message: sent, error }) => [
      [h("code", null, name), h("div", { class: "muted" }, when(at))],
      [h("div", null, actorLink(String(sent.actor)), ` to ${stream}`, reader && `, read by ${reader}`), message(sent.command)],
      h("details", null, h("summary", null, error.trim().split("\n").at(-1)), h("pre", { tabindex: 0 }, error)),
      h("div", { class: "row" }, actionButton(visit, "retry_letter", "Retry", name), actionButton(visit, "drop_letter", "Drop", name)),
    ]);
    return { rows, next };
  });
}
