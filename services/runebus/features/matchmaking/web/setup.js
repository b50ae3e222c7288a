// Fields for a game's setup options, made from their JSON Schema.

import { check, checkbox, explain, field, h, render, select, words } from "../../helpers.js";

/** `read` gives undefined for the default. @typedef {{node: HTMLElement, read(): unknown, isJson?: boolean}} Input */

// Matchmaking fills these in.
const CLOSED = ["decks", "stake"];

/** @param {any} schema @param {any} content @param {HTMLSelectElement} seats */
export function setupFields(schema, content, seats) {
  /** @type {(part: any) => any} */
  const resolve = (part) => {
    const choices = part.anyOf?.filter((/** @type {any} */ choice) => choice.type !== "null");
    if (choices?.length === 1) return { default: part.default, ...resolve(choices[0]) };
    return part.$ref ? { default: part.default, ...schema.$defs[part.$ref.split("/").pop()] } : part;
  };
  const inputs = Object.entries(resolve(schema).properties ?? {})
    .filter(([name]) => !CLOSED.includes(name))
    .map(([name, part]) => {
      const input = inputFor(words(name), resolve(part), content?.[name], seats);
      if (part.description) explain(input.node, part.description, { focusable: false });
      return { name, ...input };
    });
  const json = inputs.filter((input) => input.isJson).map((input) => input.node);
  return {
    nodes: [
      inputs.filter((input) => !input.isJson).map((input) => input.node),
      json.length > 0 &&
        h("details", null, h("summary", null, "Advanced options, as JSON"), h("div", { class: "form" }, json)),
    ],
    read: () => Object.fromEntries(inputs.map(({ name, read }) => [name, read()])),
  };
}

/**
 * @param {string} label @param {any} schema
 * @param {unknown} table The content of the same name as the option, if any.
 * @param {HTMLSelectElement} seats @returns {Input}
 */
function inputFor(label, schema, table, seats) {
  if (schema.enum) {
    /** @type {unknown[]} */
    const values = schema.default == null ? [undefined, ...schema.enum] : schema.enum;
    const choices = values.map((value, i) => /** @type {const} */ ([i, words(String(value ?? "default"))]));
    const menu = select(choices, values.indexOf(schema.default));
    return { node: field(label, menu), read: () => values[menu.selectedIndex] };
  }
  if (schema.type === "boolean") {
    const box = checkbox(schema.default === true);
    return { node: check(label, box), read: () => box.checked };
  }
  if (schema.items?.type === "string" && table?.constructor === Object)
    return oneEach(label, table, seats);
  const isNumber = ["integer", "number"].includes(schema.type);
  const isJson = !isNumber && schema.type !== "string";
  const bounds = { type: "number", min: schema.minimum, max: schema.maximum, step: schema.type === "number" && "any" };
  const input = h("input", {
    placeholder: isJson ? "Default" : String(schema.default ?? "Default"),
    ...(isNumber && bounds),
  });
  function read() {
    if (!input.value) return undefined;
    try {
      return isJson ? JSON.parse(input.value) : isNumber ? input.valueAsNumber : input.value;
    } catch {
      throw new Error(`${label} is not valid JSON.`);
    }
  }
  return { node: field(label, input), read, isJson };
}

/**
 * One of the table's entries for each seat. Those left open get what nobody chose.
 * @param {string} label @param {any} table @param {HTMLSelectElement} seats @returns {Input}
 */
function oneEach(label, table, seats) {
  const names = Object.keys(table);
  const node = h("div", { class: "setup-seats" });
  const choices = ["", ...names].map((name) => /** @type {const} */ ([name, String(table[name]?.name ?? words(name || "random"))]));
  /** @type {HTMLSelectElement[]} */
  let menus = [];
  function draw() {
    menus = Array.from({ length: Number(seats.value) }, (_, seat) => menus[seat] ?? select(choices));
    render(
      node,
      menus.map((menu, seat) => field(`${label}: player ${seat + 1}`, menu)),
    );
  }
  function read() {
    const chosen = menus.map((menu) => menu.value);
    const left = names.filter((name) => !chosen.includes(name));
    const drawn = () => left.splice(Math.floor(Math.random() * left.length), 1)[0];
    return chosen.some(Boolean) ? chosen.map((name) => name || drawn()) : undefined;
  }
  seats.addEventListener("change", draw);
  draw();
  return { node, read };
}
