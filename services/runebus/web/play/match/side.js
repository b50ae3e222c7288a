// What a seat may do out of turn: offer or answer a draw, and the game's asides.

/** @import * as Wire from "../../client/types.js" */

import { h, render, useStylesheet } from "../../ui/dom.js";
import { button, check, checkbox, field, openDialog, select } from "../../ui/forms.js";

await useStylesheet(new URL("side.css", import.meta.url));

const BUBBLE_MS = 5000;
const SIDE_EVENTS = ["match_aside_made", "match_draw_offered", "match_draw_accepted", "match_draw_declined"];

/** Whether the update leaves the play as it was. @param {Wire.Update} update */
export const isBesideThePlay = ({ events }) => SIDE_EVENTS.includes(events.at(-1)?.type ?? "");

/**
 * @param {HTMLElement} root Takes the dialogs. @param {import("../../ui/games.js").Table["send"]} send
 * @param {readonly string[]} names By seat. @param {boolean | undefined} isStaked
 */
export function sideControls(root, send, names, isStaked) {
  const offer = h("div", { class: "draw-offer", role: "status" });
  const bubble = h("p", { class: "aside-bubble", hidden: true });
  const actions = h("div", { class: "side-actions", role: "group", "aria-label": "Out of turn" });
  const mute = checkbox(false);
  const muting = check("Hide others' remarks", mute);
  let [drawn, fading] = ["", 0];

  /** @param {Wire.SideAction} action */
  function act({ command, label, targets }) {
    if (targets?.length) {
      const target = select(targets.map((each) => [each, each]));
      openDialog(root, label, "Send", () => send({ ...command, target: target.value }), field("Target", target));
    } else if (command.type === "match_offer_draw") {
      const note = h("p", null, "If the others accept, the match ends as a draw.", isStaked && " Each stake is returned.");
      openDialog(root, "Offer a draw?", "Offer", () => send(command), note);
    } else if (command.type === "match_accept_draw") {
      // The button appears when an opponent chooses, so one stray tap mustn't end the match.
      openDialog(root, "Accept the draw?", "Accept", () => send(command), h("p", null, "You can't take this back."));
    } else send(command);
  }

  /** @param {Wire.SideAction} action */
  const control = (action) =>
    button(JSON.stringify(action.command), action.label + (action.targets?.length ? "…" : ""), () => act(action));

  /** @param {Wire.Side} side @param {number | null} own */
  function draw({ actions: all, draw_offer: open }, own) {
    const answers = all.filter(({ command }) => /^match_(accept|decline)_draw$/.test(command.type));
    const others = all.filter((each) => !answers.includes(each));
    const whose = open && (open.seat === own ? "You have offered a draw." : `${names[open.seat]} offers a draw.`);
    const awaited = open?.awaited.map((seat) => names[seat]).join(", ");
    const next = answers.length ? "It lapses if you move." : `Waiting for ${awaited}.`;
    render(offer, open && [h("p", null, whose, " ", next), h("div", { class: "row" }, answers.map(control))]);
    render(actions, others.map(control), others.some(({ command }) => command.type === "match_aside") && muting);
  }

  return {
    /** For the head of the page, where they are in sight on a phone too. */
    notices: [offer, bubble],
    actions,
    /** Returns the aside that it shows, if any. @param {Wire.Update} update */
    show({ side, match, events }) {
      const own = match?.seat ?? null;
      // A button that is replaced between press and release loses the click.
      if (side && drawn !== (drawn = JSON.stringify(side))) draw(side, own);
      const made = /** @type {import("../../ui/games.js").AsideMade | undefined} */ (events.find(({ type }) => type === "match_aside_made"));
      if (!made || (mute.checked && made.seat !== own)) return undefined;
      render(bubble, h("bdi", null, names[made.seat]), ": ", h("strong", null, made.text, " ", made.target));
      bubble.hidden = false;
      clearTimeout(fading);
      fading = window.setTimeout(() => (bubble.hidden = true), BUBBLE_MS);
      return made;
    },
  };
}
