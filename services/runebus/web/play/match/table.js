// What the page lends a game's view: sending a move, asking why not, names and a draft.

/** @import * as Wire from "../../client/types.js" */
/** @import { Table } from "../../ui/games.js" */

import { askFirst } from "../../ui/ask.js";
import { watchersTable } from "../../ui/games.js";
import { refusalText } from "../../ui/text.js";
import { draftFor } from "./draft.js";

/**
 * @param {import("../../ui/extensions.js").App} app
 * @param {Wire.Update & {match: Wire.MatchFacts}} present @param {unknown} content
 * @param {import("../../ui/games.js").GameModule} module @param {(actor: string) => string} nameOf
 * @param {(move: Wire.Send["command"]) => void} onAccepted
 */
export function openTable({ client, toast, actor }, present, content, module, nameOf, onAccepted) {
  const { stream, match } = present;
  /** @type {Wire.Update} */
  let latest = present;
  const plain = watchersTable(stream, content, match.seats, nameOf);
  // Things come first, so that a player's name is never taken for one.
  const watching = { ...plain, named: (/** @type {string} */ text) => plain.named(module.nameThings?.(text, latest.view) ?? text) };
  /** For the latest version, by move. @type {Map<string, Promise<string | null>>} */
  const answers = new Map();
  const said = (/** @type {Wire.Refusal} */ error) => watching.named(refusalText(error));

  /** @type {Table["cautionFor"]} */
  function cautionFor(move) {
    const list = latest.templates?.find(({ command }) => command.type === move.type)?.field;
    const caution = latest.cautions?.find((each) => isCovered(move, each.move, list));
    return caution ? watching.named(caution.text) : null;
  }

  /** @type {Table["send"]} */
  async function send(move) {
    const caution = cautionFor(move);
    if (caution && !(await askFirst("Are you sure?", caution, "Play it anyway"))) {
      return { type: "outcome", id: "", stream, error: { code: "not_sent", message: "the player took the move back" } };
    }
    const outcome = await client.send(stream, move);
    if (outcome.error) toast(said(outcome.error));
    else onAccepted(move);
    return outcome;
  }

  /** @type {Table["whyNot"]} */
  function whyNot(command) {
    const key = JSON.stringify(command);
    const answer =
      answers.get(key) ??
      client.request("POST", `/v1/matches/${stream}/why-not`, { command }).then(
        (/** @type {Wire.WhyNot} */ { error }) => error && said(error),
        (error) => (answers.delete(key), said(error)),
      );
    answers.set(key, answer);
    return answer;
  }

  const seated = { readOnly: false, send, whyNot, cautionFor, draft: draftFor(stream, actor) };
  return {
    watching,
    /** @type {Table} */
    table: { ...watching, toast, ...(match.seat !== null && seated) },
    /** @param {Wire.Update} update */
    follow(update) {
      latest = update;
      answers.clear();
    },
  };
}

/**
 * Each field of the caution's move is the same in `move`, except that a template's list need only hold its items.
 * @param {Record<string, any>} move @param {Record<string, any>} cautioned @param {string | undefined} list
 */
function isCovered(move, cautioned, list) {
  return Object.entries(cautioned).every(([name, value]) =>
    name === list && value.length > 0
      ? value.every((/** @type {unknown} */ item) => move[name]?.some((/** @type {unknown} */ own) => isSame(own, item)))
      : isSame(move[name] ?? (name === list ? [] : null), value),
  );
}

/** A field that is left out is null. @param {any} a @param {any} b @returns {boolean} */
function isSame(a, b) {
  if (!(a instanceof Object && b instanceof Object)) return (a ?? null) === (b ?? null);
  return Object.keys({ ...a, ...b }).every((key) => isSame(a[key], b[key]));
}
