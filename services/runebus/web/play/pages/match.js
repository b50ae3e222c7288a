// A match: the game's own view, and around it what all games share.

/** @import * as Wire from "../../client/types.js" */

import { h, render, useStylesheet } from "../../ui/dom.js";
import { loadGameView, rulesLink, titleOf, versionOf } from "../../ui/games.js";
import { namesOf } from "../../ui/names.js";
import { words } from "../../ui/text.js";
import { openDialog } from "../../ui/forms.js";
import { matchClocks } from "../match/clocks.js";
import { narrationLog } from "../match/log.js";
import { showResult } from "../match/result.js";
import { drawSeats } from "../match/seats.js";
import { isBesideThePlay, sideControls } from "../match/side.js";

await useStylesheet(new URL("../match/match.css", import.meta.url));

/** @type {NonNullable<Wire.Subscribe["include"]>} */
const INCLUDE = ["view", "moves", "narration", "previews", "side"];
const UPDATES_RECALLED = 60;
// With more than this still to animate, as after a long time offline, the view jumps to the present.
const MAX_BACKLOG = 40;

/** @type {import("../../ui/extensions.js").Mount} */
export async function mount(root, app) {
  const {
    client,
    toast,
    params: [stream = ""],
  } = app;
  if (!/^match\.[\w.-]+$/.test(stream)) throw new Error("There is no such match. Check the link.");
  /** @type {Wire.Update & {match: Wire.MatchFacts}} */
  const present = await client.get(`/v1/streams/${stream}`, { include: INCLUDE });
  const { game, seats, seat, rated } = present.match;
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
  const takeBacks = games.find(({ name }) => name === game)?.undo ? ["undo", "redo"] : [];

  const [stage, result] = [h("div", { class: "match-stage" }), h("div", { class: "match-end" })];
  const seatList = h("ol", { class: "match-seats", "aria-label": "Seats" });
  const controls = h("div", { class: "match-controls" });
  const names = seats.map(nameOf);
  const [log, timer] = [narrationLog(seats, nameOf), matchClocks(() => client.now(), names)];
  const side = sideControls(root, send, names);
  const badges = [rated && "Rated", seat === null && "Watching"].map(
    (text) => text && h("span", { class: "badge gold" }, text),
  );
  const title = h("div", { class: "row" }, h("h1", null, titleOf(game)), badges, timer.nodes);
  render(
    root,
    result,
    h(
      "div",
      { class: "match" },
      h("header", { class: "panel match-head" }, title, seatList, side.notices),
      stage,
      controls,
      h("section", { class: "panel match-story" }, h("h2", null, "Chronicle"), log.node, rulesLink(files)),
    ),
  );
  log.add(past.updates);

  /** @type {import("../../ui/games.js").Table["send"]} */
  async function send(command) {
    const outcome = await client.send(stream, command);
    if (outcome.error) toast(outcome.error.message);
    return outcome;
  }

  let turnsOwed = 0;
  function resign() {
    const { stand_in, teams = [] } = present.match;
    const hasPartner = teams.some((team, other) => other !== seat && team === teams[seat ?? -1]);
    const others = stand_in
      ? " A bot takes over your seat if the others can play on."
      : hasPartner
        ? " Your team may lose with you."
        : "";
    const loss = `You will lose this match, and anything that you have staked on it.${others}`;
    const early = "It is too early for a result: the match will be no contest, and you must wait to play a rated match again.";
    const warning = h("p", null, turnsOwed ? early : loss);
    openDialog(root, "Resign?", "Resign", () => send({ type: "resign" }), warning);
  }

  /** @param {NonNullable<Wire.Update["moves"]>} moves */
  function drawControls(moves) {
    /** Unlike `disabled`, `aria-disabled` keeps the focus. @param {string} type @param {() => unknown} act */
    const control = (type, act) => {
      const isLegal = moves.some((move) => move.type === type);
      const props = {
        class: ["button", type === "resign" && "danger"],
        "aria-disabled": !isLegal,
        dataset: { key: type },
      };
      return h("button", { ...props, onclick: () => isLegal && act() }, words(type));
    };
    render(
      controls,
      takeBacks.map((type) => control(type, () => send({ type }))),
      control("resign", resign),
      side.actions,
    );
  }

  const nameOfSeat = (/** @type {number} */ each) => nameOf(seats[each]);
  const view = module.mount(stage, { stream, content, send, readOnly: seat === null, nameOfSeat });
  /** The first is being shown. @type {Wire.Update[]} */
  const backlog = [];
  /** @type {(() => void) | undefined} */
  let endResult;
  let isGone = false;
  let [shownVersion, versionsBeside] = [-1, 0];

  /** @param {Wire.Update} update */
  async function show(update) {
    const { match, moves, waiting, version } = update;
    if (!match) return;
    const isBeside = isBesideThePlay(update) && version === shownVersion + 1;
    shownVersion = version;
    if (isBeside) {
      // Drawing again would clear a move that is half chosen. The view counts only the versions that it is shown.
      versionsBeside += 1;
      log.add([update]);
      root.dataset.version = String(version);
      return;
    }
    drawSeats(seatList, match, waiting ?? [], nameOf, timer.banks);
    if (seat !== null) drawControls(moves ?? []);
    controls.hidden = seat === null || match.left?.includes(seat) || match.finished !== null;
    await view.show({ ...update, version: version - versionsBeside });
    if (isGone) return;
    log.add([update]);
    root.dataset.version = String(version);
    if (match.finished) endResult ??= showResult(result, app, stream, match, match.finished, nameOf);
  }

  /** @param {Wire.Update} update */
  async function onUpdate(update) {
    timer.set(update);
    turnsOwed = update.match?.turns_owed ?? 0;
    const aside = side.show(update);
    if (aside) queueMicrotask(() => view.aside?.(aside));
    if (backlog.push(update) > 1) return;
    while (backlog.length && !isGone) {
      if (backlog.length > MAX_BACKLOG) log.add(backlog.splice(0, backlog.length - 1));
      // One update that can't be drawn mustn't stop the rest.
      await show(backlog[0]).catch(reportError);
      backlog.shift();
    }
  }

  onUpdate(present);
  const onError = (/** @type {Error} */ error) => toast(`This match is no longer followed: ${error.message}`);
  const unsubscribe = client.subscribe(stream, { after: present.version, include, onUpdate, onError });
  return () => {
    isGone = true;
    for (const end of [unsubscribe, timer.stop, endResult, () => view.destroy()]) end?.();
  };
}
