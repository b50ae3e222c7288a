// A match: the game's own view, and around it what all games share. Each part is in ../match/.

/** @import * as Wire from "../../client/types.js" */

import { h, render, useStylesheet } from "../../ui/dom.js";
import { fillSlot } from "../../ui/extensions.js";
import { titleOf } from "../../ui/games.js";
import { refusalText } from "../../ui/text.js";
import { backlog } from "../match/backlog.js";
import { matchClocks } from "../match/clocks.js";
import { seatControls } from "../match/controls.js";
import { guideFor } from "../match/guide.js";
import { hints } from "../match/hint.js";
import { narrationLog } from "../match/log.js";
import { openMatch } from "../match/opening.js";
import { resultInWords, showResult, showVoid } from "../match/result.js";
import { goalLine, rulesButton } from "../match/rules.js";
import { asSeen, drawSeats, whyWatching } from "../match/seats.js";
import { isBesideThePlay, sideControls } from "../match/side.js";
import { stepper } from "../match/stepper.js";
import { openTable } from "../match/table.js";

await useStylesheet(new URL("../match/match.css", import.meta.url));

/** @type {import("../../ui/extensions.js").Mount} */
export async function mount(root, app) {
  const opened = await openMatch(app.client, app.params[0] ?? "");
  return draw(root, app, opened).catch((error) => {
    opened.unsubscribe();
    throw error;
  });
}

/** @param {HTMLElement} root @param {import("../../ui/extensions.js").App} app @param {Awaited<ReturnType<typeof openMatch>>} opened */
async function draw(root, app, { present, files, content, module, nameOf, recent, hasUndo, listen, unsubscribe }) {
  const { client, toast } = app;
  const { stream } = present;
  const { game, seats, seat, rated, staked } = present.match;
  const names = seats.map(nameOf);

  const guide = await guideFor(stream, present.match);
  const { table, watching, follow } = openTable(app, present, content, module, nameOf, (move) => guide?.onAccepted(move));
  const log = narrationLog(table.named);
  const timer = matchClocks(() => client.now(), names, sendDraft);
  const side = sideControls(root, table.send, names, staked);
  const hint = hints(client, table, (move) => view.hint?.(move));
  const controls = seatControls(root, table, hasUndo, hint.ask);
  const rules = rulesButton(root, files);

  const [stage, result] = [h("div", { class: "match-stage" }), h("div", { class: "match-end" })];
  const seatList = h("ol", { class: "match-seats", "aria-label": "Seats" });
  const standing = h("div", { class: "match-note", role: "status" });
  const notes = h("div", { class: "match-notes" }, standing, guide?.node, hint.node);
  const bar = h("div", { class: "match-controls", role: "group", "aria-label": "Controls" }, rules, controls.nodes);
  const badges = [rated && "Rated", seat === null && "Watching"].map((text) => text && h("span", { class: "badge gold" }, text));
  const title = h("div", { class: "row" }, h("h1", null, titleOf(game)), badges, timer.nodes);
  const head = h("header", { class: "panel match-head" }, title, goalLine(files), seatList, side.notices);
  const story = h("section", { class: "panel match-story" }, h("h2", null, "Chronicle"), log.node);
  const added = h("div", { class: "slot" });
  render(root, result, h("div", { class: "match" }, stage, h("div", { class: "match-side" }, head, bar, notes, side.actions, added, story)));
  log.add(recent);

  let view = module.mount(stage, table);
  /** @type {(() => void) | undefined} */
  let endResult;
  let isGone = false;
  let [shownVersion, versionsBeside] = [-1, 0];

  /** @param {Wire.Update} update */
  async function show(update) {
    const { match, waiting, version } = update;
    if (!match) return;
    const isBeside = isBesideThePlay(update) && version === shownVersion + 1;
    shownVersion = version;
    // Drawing again would clear a move that is half chosen. The view counts only the versions that it is shown.
    if (isBeside) versionsBeside += 1;
    else {
      drawSeats(seatList, match, waiting ?? [], nameOf, timer.banks);
      const why = whyWatching(match);
      if (standing.textContent !== why) render(standing, why || null);
      controls.show(update);
      for (const node of controls.nodes) node.hidden = seat === null || !!why || !!match.finished;
      await view.show({ ...asSeen(update), version: version - versionsBeside });
      if (isGone) return;
      guide?.show(update);
    }
    log.add([update]);
    root.dataset.version = String(version);
    if (match.finished) endResult ??= finish(match, version);
  }

  /** @param {Wire.MatchFacts} match @param {number} last */
  function finish(match, last) {
    const words = resultInWords(match, table);
    const parts = ["view", module.needsText ? "text" : "narration"];
    const steps = stepper({
      last,
      read: (after, limit) => client.get(`/v1/streams/${stream}/updates`, { after, limit, include: parts }),
      remount() {
        view.destroy();
        // What the old view is still animating stays in an element of its own.
        render(stage, h("div"));
        return (view = module.mount(/** @type {HTMLElement} */ (stage.firstChild), watching));
      },
      onStep(update) {
        if (update.match) drawSeats(seatList, update.match, [], nameOf);
        return [...log.linesOf(update), ...(update.version === last ? [h("p", null, words.cause)] : [])];
      },
    });
    table.draft.clear();
    log.end(words.cause);
    render(bar, steps.controls, rules);
    render(notes, steps.caption);
    // One that ends while it is watched can't be void yet.
    if (present.match.finished) checkForVoid();
    result.addEventListener("voided", checkForVoid);
    return showResult(result, app, { stream, match, nameOf }, words, steps.begin);
  }

  async function checkForVoid() {
    const facts = await client.get(`/v1/matches/${stream}/void`).catch((error) => void (isGone || toast(refusalText(error))));
    if (!facts) return;
    showVoid(result, facts);
    seatList.classList.add("voided");
    if (badges[0]) badges[0].remove();
  }

  /** The move that the server makes for a late player would throw their draft away. */
  function sendDraft() {
    const move = view.draftMove?.();
    if (!move || table.cautionFor(move)) return;
    toast("Your time was up, so what you had chosen was sent.");
    table.send(move);
  }

  const updates = backlog(show, log.add);

  /** What mustn't wait for an animation is done at once. @param {Wire.Update} update */
  function onUpdate(update) {
    follow(update);
    timer.set(update);
    if (!isBesideThePlay(update)) hint.clear();
    const aside = side.show(update);
    if (aside) queueMicrotask(() => view.aside?.(aside));
    updates.add(update);
  }

  onUpdate(present);
  const slot = fillSlot("matchSide", added, app, { stream, match: present.match, nameOf });
  const onError = (/** @type {Error} */ error) => toast(`This match is no longer followed. ${refusalText(error)}`);
  listen({ onUpdate, onError });
  return () => {
    isGone = true;
    for (const end of [unsubscribe, updates.stop, timer.stop, slot.stop, guide?.stop, endResult, () => view.destroy()]) end?.();
  };
}
