// What stands beside the board: the turn, the armies, an attack's breakdown, and the cell under the pointer.

/** @import { Cell, Scene, Unit } from "./scene.js" */

import { explain, h, signed, words } from "../../helpers.js";
import { ground, portrait } from "./art.js";
import { abilityTip, factionTip, modifierTip, STATS, STEPS, STUNNED } from "./tips.js";

/** @param {Scene} scene */
export function turnHeading({ state, seat, isOver }) {
  const faction = words(state.factions[state.active_seat] ?? "");
  const title = isOver ? "The battle is over" : state.active_seat === seat ? "Your turn" : `${faction} to move`;
  return [
    h("h2", null, title),
    h("small", { class: "muted" }, `Round ${state.round}`, seat !== null && ` · you lead ${state.factions[seat]}`),
  ];
}

/** @param {Scene} scene @param {string | undefined} selected @param {(unit: Unit) => void} select */
export function roster(scene, selected, select) {
  return scene.units
    .filter((unit) => unit.seat === scene.seat)
    .map((unit) => {
      const left = [!unit.moved && "move", !unit.attacked && "attack"].filter(Boolean).join(", ");
      const state = unit.stunned ? "stunned" : left ? `may ${left}` : "done";
      const label = `${scene.nameOf(unit)}, ${unit.hp} HP, ${state}`;
      const props = {
        class: "button",
        "aria-label": label,
        "aria-pressed": unit.id === selected,
        dataset: { key: unit.id },
      };
      const caption = h("small", null, `${unit.id} · ${unit.hp}`);
      return explain(h("button", { ...props, onclick: () => select(unit) }, portrait(unit.type), caption), label);
    });
}

/** @param {Scene} scene @param {Record<string, any>} attack @param {(() => void) | null} confirm */
export function breakdown(scene, attack, confirm) {
  const [unit, target, forecast] = [scene.unit(attack.unit), scene.unit(attack.target), scene.forecast(attack)];
  if (!unit || !target) return null;
  /** @param {string} name @param {string | number} amount */
  const line = (name, amount) => h("tr", null, h("th", { scope: "row" }, name), h("td", null, amount));
  const death = forecast?.rises_with ? `It falls, and rises again with ${forecast.rises_with} HP.` : "A killing blow.";
  return h(
    "section",
    { class: "panel ec-breakdown", "aria-label": "Damage breakdown" },
    h(
      "div",
      { class: "ec-versus" },
      portrait(unit.type),
      h("h3", null, `${unit.id} attacks ${target.id}`),
      portrait(target.type),
    ),
    forecast && [
      h(
        "table",
        null,
        h(
          "tbody",
          null,
          forecast.steps.map(({ name, amount }) => amount !== 0 && explain(line(words(name), signed(amount)), STEPS[name], { focusable: !!confirm })),
        ),
        h("tfoot", null, line("Damage", forecast.damage)),
      ),
      h(
        "p",
        { class: "muted" },
        forecast.hp_after ? `Leaves ${forecast.hp_after} of ${target.hp} HP.` : death,
      ),
    ],
    confirm && h("button", { class: "button primary", dataset: { key: "attack" }, onclick: confirm }, "Attack"),
  );
}

/** @param {Scene} scene @param {Cell} cell @param {Unit | undefined} selected */
export function inspection(scene, cell, selected) {
  const unit = scene.unitAt(cell);
  const visitor = unit ?? selected;
  return h(
    "section",
    { class: "panel ec-inspection", "aria-label": "Details" },
    unit && unitFacts(scene, unit),
    terrainFacts(scene, cell, visitor && scene.factionOf(visitor)),
  );
}

/** @param {Scene} scene @param {Unit} unit */
function unitFacts(scene, unit) {
  const type = scene.content.units[unit.type];
  /** @type {import("./tips.js").Ability[]} */
  const abilities = [...(scene.content.factions[type.faction].abilities ?? []), ...(type.abilities ?? [])];
  const tags = [
    ...abilities.map((ability) => [words(ability.name), abilityTip(ability, unit)]),
    ...unit.modifiers.map((each) => [
      `${each.amount > 0 ? "▲" : "▼"} ${words(each.name)}: ${each.stat} ${signed(each.amount)}`,
      modifierTip(each, scene.state.turn),
    ]),
    ...(unit.stunned ? [["Zz Stunned", STUNNED]] : []),
  ];
  const faction = explain(h("span", null, words(type.faction)), factionTip(scene.content.factions[type.faction]));
  const health = explain(h("span", null, `${unit.hp} of ${type.hp} HP`), "Hit points: the damage that it can take. It falls at 0.");
  return [
    h(
      "div",
      { class: "ec-title" },
      portrait(unit.type),
      h(
        "div",
        null,
        h("h3", null, scene.nameOf(unit)),
        h("small", { class: "muted" }, faction, " · ", health),
      ),
    ),
    h(
      "dl",
      null,
      STATS.map(([name, field, tip]) => explain(h("div", null, h("dt", null, name), h("dd", null, type[field])), tip)),
    ),
    tags.length > 0 &&
      h(
        "div",
        { class: "row" },
        tags.map(([tag, tip]) => explain(h("span", { class: "badge" }, tag), tip)),
      ),
  ];
}

/** @param {Scene} scene @param {Cell} cell @param {string | undefined} faction */
function terrainFacts(scene, cell, faction) {
  const name = scene.terrainAt(cell);
  const terrain = scene.content.terrain[name];
  const effect = terrain.effects?.[faction ?? ""] ?? {};
  const special = [
    effect.cost && `costs ${effect.cost}`,
    effect.attack && `attack ${signed(effect.attack)}`,
    effect.extra_defence && `defence ${signed(effect.extra_defence)} more`,
    effect.upkeep && `${signed(effect.upkeep)} HP a turn`,
    effect.becomes && `turns to ${effect.becomes}`,
  ].filter(Boolean);
  const facts = [
    `Entering it on foot costs ${terrain.cost}`,
    terrain.defence && `defence ${signed(terrain.defence)}`,
    terrain.blocks_sight && "blocks shots that pass through",
  ];
  return h(
    "div",
    { class: "ec-title" },
    h("span", { class: "ec-swatch", vars: { ground: ground(name, 0) } }),
    h(
      "div",
      null,
      h("h3", null, `${words(name)} (${cell.join(", ")})`),
      h(
        "small",
        { class: "muted" },
        `${facts.filter(Boolean).join(", ")}.`,
        special.length > 0 && ` For ${faction}: ${special.join(", ")}.`,
      ),
    ),
  );
}
