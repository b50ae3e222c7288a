// What lists and a match's own page say of a match.

/** @import * as Wire from "../client/types.js" */

import { h } from "../ui/dom.js";
import { lineup } from "../ui/teams.js";
import { words } from "../ui/text.js";
import { actorLink, withNames } from "./names.js";
import { badge, when } from "./parts.js";

/** Who played whom, and who won if that still counts.
 * @param {Pick<Wire.Summary, "game" | "seats" | "teams" | "outcomes" | "voided">} match */
export const seatsOf = (match) =>
  lineup(match, (seat) => [
    actorLink(match.seats[seat], match),
    !match.voided && match.outcomes?.[seat] === "win" && [" ", badge("won", "gold")],
  ]);

/** @param {Pick<Wire.Summary, "reason" | "rated">} match @param {Wire.Annulment} [annulment] */
export function statusOf({ reason, rated }, annulment) {
  if (annulment) return badge(annulment.how, "bad");
  return [reason ? badge(words(reason)) : badge("running", "good"), rated && [" ", badge("rated", "gold")]];
}

/** Who did it, when and why. @param {{by: string, at: number, reason?: string | null}} deed */
export const byWhenWhy = ({ by, at, reason }) => [
  "by ",
  actorLink(by),
  ` on ${when(at)}`,
  reason ? [": “", h("bdi", null, withNames(reason)), "”."] : ".",
];
