// Operators' actions: their buttons, and the dialog that says what one will do and asks why.

/** @import * as Wire from "../client/types.js" */
/** @import { Visit } from "./parts.js" */

import { RunebusError } from "../client/runebus.js";
import { h, render } from "../ui/dom.js";
import { controlFor } from "./action-fields.js";
import { saveFile } from "./download.js";
import { withNames } from "./names.js";
import { diffText, field } from "./parts.js";

const TYPING_MS = 200;
// After these, the action may have begun, and only the very same request is safe to send.
const UNKNOWN = ["unreachable", "outcome_unknown", "busy", "internal_error"];

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?”]$/.test(text) ? "" : ".");

/** @param {unknown} error */
export const causeOf = (error) => sentence(error instanceof Error ? error.message : String(error));

/**
 * A button for each action that this person may do to the subject.
 * @param {Visit} visit @param {string} about @param {string} subject
 */
export async function actionButtons(visit, about, subject) {
  /** @type {Wire.ActionSummary[]} */
  const actions = await visit.client.get("/v1/operator/actions", { about, subject });
  const buttons = actions.map(({ name, title }) => actionButton(visit, name, title, subject));
  if (!buttons.length) return h("p", { class: "muted" }, "There is no action that you can do here.");
  return h("div", { class: "console-actions", role: "group", "aria-label": "Actions" }, buttons);
}

/**
 * The button of one action. The fields that are `given` aren't asked for.
 * @param {Visit} visit @param {string} name @param {string} title @param {string} [subject]
 * @param {Record<string, unknown> | (() => Record<string, unknown>)} [given]
 */
export function actionButton(visit, name, title, subject = "", given = {}) {
  async function onclick() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      const form = await visit.client.get(`/v1/operator/actions/${name}`, { subject });
      if (!visit.signal.aborted) openDialog(visit, { ...form, title }, subject, typeof given === "function" ? given() : given);
    } catch (error) {
      visit.refresh(causeOf(error));
    }
    button.ariaDisabled = null;
  }
  const button = h("button", { type: "button", class: "button", dataset: { key: `${name} ${subject}` }, onclick }, title);
  return button;
}

/** @param {Visit} visit @param {Wire.ActionForm} form @param {string} subject @param {Record<string, unknown>} given */
function openDialog({ client, signal, refresh }, form, subject, given) {
  const path = `/v1/operator/actions/${form.name}`;
  const controls = form.fields.filter((each) => !(each.name in given) && each.input !== "hidden").map(controlFor);
  const asked = h("fieldset", { class: "form", oninput: previewSoon }, controls.map((each) => each.node));
  const reason = h("input", { required: true, maxlength: 200, pattern: ".*\\S.*", autocomplete: "off" });
  const plan = h("div", { class: "console-plan", role: "status" });
  const problem = h("p", { role: "alert" });
  const go = h("button", { class: "button primary" }, form.title);
  /** The fields whose preview is on the screen. Nothing else is ever sent. @type {Record<string, unknown> | null} */
  let shown = null;
  /** @type {Wire.ActionRequest | null} */
  let sent = null;
  let [edits, timer, isSending] = [0, 0, false];

  function previewSoon() {
    [shown, go.ariaDisabled, plan.ariaBusy] = [null, "true", "true"];
    edits++;
    clearTimeout(timer);
    timer = setTimeout(preview, TYPING_MS);
  }

  async function preview() {
    const edit = edits;
    /** @type {Wire.Preview} */
    let answer;
    const fields = { ...given };
    try {
      const missing = controls.find((each) => each.isMissing());
      for (const { name, value } of missing ? [] : controls) fields[name] = await value();
      answer = missing
        ? { possible: false, text: `Give “${missing.label}” to see what this will do.` }
        : await client.request("POST", `${path}/preview`, { subject, fields });
      plan.classList.toggle("console-failure", !missing && !answer.possible);
    } catch (error) {
      answer = { possible: false, text: causeOf(error) };
    }
    if (edit !== edits) return;
    const warning = answer.possible && form.irreversible && h("b", null, " This can't be taken back.");
    render(plan, h("p", null, withNames(answer.possible ? answer.text : sentence(answer.text)), warning), answer.details ? diffText(answer.details) : null);
    [shown, go.ariaDisabled, plan.ariaBusy] = [answer.possible ? fields : null, answer.possible ? null : "true", null];
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (isSending || !shown) return;
    sent ??= { id: client.newId(), subject, fields: shown, reason: reason.value };
    [isSending, asked.disabled, reason.readOnly, go.ariaDisabled] = [true, true, true, "true"];
    render(problem);
    try {
      /** @type {Wire.ActionResult} */
      const result = await client.request("POST", path, sent);
      if (result.file) save(result.file, result.data);
      dialog.close();
      if (!signal.aborted) refresh(result.text);
    } catch (error) {
      const isUnknown = !(error instanceof RunebusError) || UNKNOWN.includes(error.code);
      render(problem, causeOf(error), isUnknown && " It may have been done. Trying again is safe: it won't be done twice.");
      render(go, isUnknown ? "Try again" : form.title);
      if (!isUnknown) [sent, asked.disabled, reason.readOnly] = [null, false, false];
    }
    [isSending, go.ariaDisabled] = [false, null];
  }

  const dialog = h(
    "dialog",
    { class: "console-dialog", "aria-label": form.title, onclose: () => (clearTimeout(timer), dialog.remove()) },
    h("h2", null, form.title),
    h(
      "form",
      { class: "form", onsubmit },
      controls.length > 0 && asked,
      plan,
      field("Reason", reason),
      h("small", { class: "muted" }, "It goes into the log under your name. A player whom it concerns can read it."),
      problem,
      h("div", { class: "row" }, h("button", { type: "button", class: "button", onclick: () => dialog.close() }, "Back"), go),
    ),
  );
  signal.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  go.ariaDisabled = "true";
  preview();
}

/** @param {string} name @param {unknown} data */
function save(name, data) {
  saveFile(name, new Blob([JSON.stringify(data, null, 2)], { type: "application/json" }));
}
