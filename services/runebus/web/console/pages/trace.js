/** @import * as Wire from "../../client/types.js" */

import { h } from "../../ui/dom.js";
import { actorLink } from "../names.js";
import { badge, field, message, number, panel, searchForm, stepLink, textInput, when } from "../parts.js";

/** @type {import("../parts.js").Page} */
export async function tracePage(root, { client, query }) {
  const input = textInput("name", query, "A command id, a correlation or stream@version");
  root.append(h("h1", null, "Trace"), searchForm("trace", "Trace", field("What to follow across the services", input)));
  const name = query.get("name");
  if (!name) return;
  const waiting = root.appendChild(h("p", { class: "muted", role: "status" }, "Searching the logs…"));
  /** @type {Wire.Trace} */
  const { records, found } = await client.get("/v1/operator/trace", { name }).finally(() => waiting.remove());
  const steps = records.map(({ stream, version, at, actor, command, events, error, retry }) =>
    h(
      "li",
      null,
      h(
        "p",
        null,
        error ? stream : stepLink(stream, version),
        h("span", { class: "muted" }, ` +${number(at - records[0].at)} ms, by `, actorLink(actor)),
      ),
      message(command),
      retry && badge("a repeat"),
      error && h("p", { class: "console-failure" }, `Refused, ${error.code}: ${error.message}`),
      h("div", { class: "console-events" }, events.map(message)),
    ),
  );
  const shown = found > records.length ? `The first ${records.length} of ${number(found)} records` : "Records";
  root.append(
    panel(
      found ? `${shown} from ${when(records[0].at)}` : "No record has that name",
      h("ol", { class: "console-trace" }, steps),
    ),
  );
}
