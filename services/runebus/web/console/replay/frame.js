// One step of a match, from one point of view.

/** @import * as Wire from "../../client/types.js" */
/** @import { Recording } from "./recording.js" */
/** @typedef {"all" | "spectator" | number} Viewpoint A number is a seat. */
/**
 * @typedef {object} Frame
 * @property {Wire.Record} record
 * @property {Wire.Update[]} tables What to draw.
 * @property {Wire.Update["narration"]} narration
 * @property {Record<string, any> | null} command Null if it is a secret.
 * @property {Record<string, any>[]} events
 * @property {unknown} before
 * @property {unknown} after
 */

/** A command is known to its sender alone. @param {Recording} recording @param {Wire.Record} record @param {Viewpoint} viewpoint */
export function commandAs(recording, record, viewpoint) {
  const isOwn = viewpoint === recording.seatOf(record.actor);
  return viewpoint === "all" || isOwn ? record.command : null;
}

/** @param {Recording} recording @param {number} version @param {Viewpoint} viewpoint @returns {Promise<Frame>} */
export async function frameAt(recording, version, viewpoint) {
  const record = recording.records[version - 1];
  const command = commandAs(recording, record, viewpoint);
  if (viewpoint !== "all") {
    const seat = viewpoint === "spectator" ? null : viewpoint;
    const update = await recording.update(version, seat);
    const before = version > 1 ? (await recording.update(version - 1, seat)).view : {};
    return {
      record,
      command,
      tables: [update],
      narration: update.narration,
      events: update.events,
      before,
      after: update.view,
    };
  }
  const { seats } = recording.created;
  const [after, open, ...seen] = await Promise.all([
    recording.state(version),
    recording.update(version, null),
    ...seats.map((_, seat) => recording.update(version, seat)),
  ]);
  // A game draws views and never its state, so each seat that knows more than a spectator gets a table.
  const known = JSON.stringify(open.view);
  const secretive = seen.filter((update) => JSON.stringify(update.view) !== known);
  const { narration } = seen[recording.seatOf(record.actor)] ?? open;
  const before = version > 1 ? await recording.state(version - 1) : {};
  return {
    record,
    command,
    tables: secretive.length ? secretive : [open],
    narration,
    events: record.events,
    before,
    after,
  };
}
