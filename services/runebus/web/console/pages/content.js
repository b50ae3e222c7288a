// Games' and services' content: its revisions, what differs between two, and an editor for its files.

/** @import * as Wire from "../../client/types.js" */
/** @import { Page, Visit } from "../parts.js" */

import { h, render } from "../../ui/dom.js";
import { base64 } from "../action-fields.js";
import { actionLog } from "../action-log.js";
import { actionButton } from "../actions.js";
import { diffText, failure, field, hashFor, panel, select, table, when } from "../parts.js";

const ROUTE = "/v1/operator/content";

/** @param {Wire.Revision | undefined} revision */
const called = (revision) =>
  revision
    ? `Revision ${revision.number}: ${revision.action === "publish" ? "published" : "rolled back"} ${when(revision.at ?? 0)}`
    : "The bundled files";

/** @type {Page} */
export async function contentPage(root, visit) {
  /** @type {Wire.ContentHistory[]} */
  const all = await visit.client.get(ROUTE);
  const name = visit.subject;
  if (!name) {
    const rows = all.map((each) => [
      h("a", { href: hashFor("content", each.name) }, each.name),
      called(each.revisions.at(-1)),
      h("div", { class: "console-wrap" }, each.revisions.at(-1)?.why),
    ]);
    root.append(h("h1", null, "Content"), h("section", { class: "panel" }, table(["Game or service", "In force", "Why"], rows)));
    return;
  }
  const revisions = all.find((each) => each.name === name)?.revisions;
  if (!revisions) throw new Error(`No content is called ${name}.`);
  const seen = { seen: revisions.length };
  const [files, log] = await Promise.all([
    visit.client.get(`${ROUTE}/${name}/files`, { revision: revisions.length }),
    actionLog(visit, { subject: name, limit: 5 }, "Nothing has been done here."),
  ]);
  const buttons = [
    actionButton(visit, "publish_content", "Publish a folder", name, seen),
    Boolean(revisions.at(-1)?.depth) && actionButton(visit, "roll_back_content", "Roll back", name, seen),
  ];
  root.append(
    h("h1", null, `Content of ${name}`),
    panel("In force", h("p", null, called(revisions.at(-1))), h("div", { class: "console-actions" }, buttons), log),
    editor(visit, name, files, seen),
  );
  if (revisions.length) root.append(await comparer(visit, name, revisions));
}

/** @param {Visit} visit @param {string} name @param {Record<string, string>} files @param {{seen: number}} seen */
function editor(visit, name, files, seen) {
  const chooser = select("file", Object.keys(files).map((path) => [path, path]), null);
  const text = h("textarea", { class: "console-editor", rows: 16, spellcheck: "false", wrap: "off" });
  const show = () => (text.value = files[chooser.value] ?? "");
  chooser.addEventListener("change", show);
  text.addEventListener("input", () => (files[chooser.value] = text.value));
  show();
  const encoded = () => Object.entries(files).map(([path, each]) => [path, base64(new TextEncoder().encode(each))]);
  const publish = actionButton(visit, "publish_content", "Publish the edits", name, () => ({ ...seen, files: Object.fromEntries(encoded()) }));
  return panel("Edit", h("div", { class: "form" }, field("File", chooser), field("Text", text)), h("div", { class: "console-actions" }, publish));
}

/** @param {Visit} visit @param {string} name @param {Wire.Revision[]} revisions */
async function comparer({ client }, name, revisions) {
  const options = [undefined, ...revisions].map((each, number) => /** @type {[string, string]} */ ([String(number), called(each)]));
  const [from, to] = [select("old", options, String(revisions.length - 1)), select("new", options, String(revisions.length))];
  const result = h("div");
  async function onchange() {
    const asked = { old: from.value, new: to.value };
    /** @type {Node} */
    const found = await client.get(`${ROUTE}/${name}/changes`, asked).then(
      (/** @type {Wire.ContentChanges} */ { diff }) => (diff ? diffText(diff) : h("p", { class: "muted" }, "They are the same.")),
      failure,
    );
    if (asked.old === from.value && asked.new === to.value) render(result, found);
  }
  await onchange();
  return panel("Compare", h("div", { class: "console-search", onchange }, field("From", from), field("To", to)), result);
}
