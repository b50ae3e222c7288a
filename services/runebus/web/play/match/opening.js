// All that a match's page needs before it can draw.

/** @import * as Wire from "../../client/types.js" */

import { loadGameView, versionOf } from "../../ui/games.js";
import { namesOf } from "../../ui/names.js";

/** @type {NonNullable<Wire.Subscribe["include"]>} */
const INCLUDE = ["view", "moves", "narration", "previews", "side"];
const UPDATES_RECALLED = 60;

/** @param {import("../../client/runebus.js").RunebusClient} client @param {string} stream */
export async function openMatch(client, stream) {
  if (!/^match\.[\w.-]+$/.test(stream)) throw new Error("There is no such match. Check the link.");
  /** @type {Wire.Update & {match: Wire.MatchFacts}} */
  const present = await client.get(`/v1/streams/${stream}`, { include: INCLUDE });
  const { game, seats } = present.match;
  const files = versionOf(game, present.match.rules ?? 1);
  const after = Math.max(0, present.version - UPDATES_RECALLED);
  const [content, module, nameOf, past, games] = await Promise.all([
    client.get(`/v1/matches/${stream}/content`),
    loadGameView(files),
    namesOf(client, seats),
    client.get(`/v1/streams/${stream}/updates`, { after, limit: present.version - after, include: "narration" }),
    /** @type {Promise<Wire.GameFacts[]>} */ (client.get("/v1/games")),
  ]);
  // The drawing costs more than all the rest, so only a view that shows it gets it.
  const include = module.needsText ? INCLUDE.concat("text") : INCLUDE;
  if (module.needsText) {
    const query = { after: present.version - 1, limit: 1, include: "text" };
    present.text = (await client.get(`/v1/streams/${stream}/updates`, query)).updates[0].text;
  }
  const hasUndo = !!games.find(({ name }) => name === game)?.undo;
  return { present, files, content, module, nameOf, recent: /** @type {Wire.Update[]} */ (past.updates), hasUndo, include };
}
