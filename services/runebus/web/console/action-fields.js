// The control for each field of an action.

/** @import * as Wire from "../client/types.js" */

import { h } from "../ui/dom.js";

const CONTENT_FILE = /\.(toml|json)$/i;
const MOST_FOLDER_BYTES = 5_000_000;

/** @param {Uint8Array} bytes */
export const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** A value that is `undefined` is left out, so the field's default holds. @param {Wire.FormField} field */
export function controlFor(field) {
  const { control, value } = inputFor(field);
  control.required = field.required && field.input !== "boolean";
  const help = field.help && h("small", { class: "muted" }, field.help);
  const label =
    field.input === "boolean"
      ? h("label", { class: "check" }, control, field.label)
      : h("label", { class: "field" }, field.label, control);
  const isMissing = () => control.validity.valueMissing || control.validity.badInput;
  return { name: field.name, label: field.label, node: h("div", null, label, help), value, isMissing };
}

/**
 * @param {Wire.FormField} field
 * @returns {{control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, value: () => unknown}}
 */
function inputFor({ input, default: usual, least, most, choices = [] }) {
  if (input === "choice") {
    const options = choices.map(([value, label], index) => h("option", { value: index, selected: usual != null && value === usual }, label));
    const control = h("select", null, options);
    return { control, value: () => choices[control.selectedIndex]?.[0] };
  }
  const control = input === "long" || input === "json" ? h("textarea", { rows: 4 }) : h("input", { autocomplete: "off" });
  /** @param {Record<string, unknown>} attributes @param {(text: string) => unknown} read */
  function typed(attributes, read) {
    for (const [name, value] of Object.entries(attributes)) if (value != null) control.setAttribute(name, String(value));
    return { control, value: () => (control.value === "" ? undefined : read(control.value)) };
  }
  const box = /** @type {HTMLInputElement} */ (control);
  switch (input) {
    case "boolean":
      Object.assign(box, { type: "checkbox", checked: Boolean(usual) });
      return { control, value: () => box.checked };
    case "integer":
    case "number":
      return typed({ type: "number", min: least, max: most, step: input === "number" ? "any" : 1, value: usual }, Number);
    case "time":
      return typed({ type: "datetime-local" }, (text) => new Date(text).getTime());
    case "json":
      return typed({ spellcheck: false }, JSON.parse);
    case "folder":
      return typed({ type: "file", webkitdirectory: "" }, () => filesOf([...(box.files ?? [])]));
    case "password":
      // The operator has to pass it on, so it is shown.
      return typed({ spellcheck: false, value: base64(crypto.getRandomValues(new Uint8Array(12))).replace(/\W/g, "x") }, String);
    default:
      control.value = usual ?? "";
      return typed({ maxlength: most }, String);
  }
}

/** By path within the folder. Other files are sent too if they are small, since one may be misnamed content. @param {File[]} files */
async function filesOf(files) {
  const chosen = files
    .map((file) => ({ file, path: file.webkitRelativePath.split("/").slice(1).join("/") }))
    .filter(({ file, path }) => !/(^|\/)\./.test(path) && (CONTENT_FILE.test(path) || file.size < 100_000));
  if (chosen.reduce((sum, { file }) => sum + file.size, 0) > MOST_FOLDER_BYTES) {
    throw new Error("The console takes a folder of up to 5 MB. Use `runebus content publish` for this one.");
  }
  const read = chosen.map(async ({ file, path }) => [path, base64(new Uint8Array(await file.arrayBuffer()))]);
  return Object.fromEntries(await Promise.all(read));
}
