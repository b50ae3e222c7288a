// On the Analytics page: any of the analysts' tables, whole.

/** @import * as Wire from "../../client/types.js" */
/** @import { RunebusClient } from "../../client/runebus.js" */

import { h } from "../../ui/dom.js";
import { GATEWAY } from "../../ui/site.js";
import { downloadButton, saveFile } from "../download.js";
import { field, panel, select } from "../parts.js";

const TABLES = "/v1/analyst/tables";

/** @param {RunebusClient} client */
export async function wholeTables(client) {
  /** @type {Wire.AnalystTable[]} */
  const tables = await client.get(TABLES);
  const choice = select("table", tables.map(({ name }) => name).sort().map((name) => [name, name]), "matches");
  const holds = h("p", { class: "muted", "aria-live": "polite" });
  const describe = () => (holds.textContent = `It has a row for ${tables.find(({ name }) => name === choice.value)?.holds}. The filters above don't apply.`);
  choice.addEventListener("change", describe);
  describe();
  const button = downloadButton("Download the table", null, () => download(client, choice.value));
  return panel("Whole tables", h("div", { class: "console-search" }, field("Table", choice), button), holds);
}

/** @param {RunebusClient} client @param {string} name */
async function download(client, name) {
  // The client reads only JSON, and gives up sooner than a large table is written. This renews its token.
  await client.get("/v1/account");
  const headers = { authorization: `Bearer ${client.login?.token}` };
  const response = await fetch(`${GATEWAY.replace(/\/$/, "")}${TABLES}/${name}`, { headers });
  if (response.ok) return saveFile(`${name}.csv`, await response.blob());
  const problem = await response.json().catch(() => null);
  throw new Error(problem?.error?.message ?? "the gateway's answer didn't come; try again, or use `runebus export`");
}
