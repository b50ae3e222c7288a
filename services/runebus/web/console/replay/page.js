// The replay viewer. Its address names the step and the point of view: #/match/ID?at=12&as=0.

/** @import * as Wire from "../../client/types.js" */
/** @import { Viewpoint } from "./frame.js" */

import { h, render, useStylesheet } from "../../ui/dom.js";
import { loadGameView, titleOf, versionOf, watchersTable } from "../../ui/games.js";
import { GATEWAY } from "../../ui/site.js";
import { seatsOf, statusOf } from "../match-facts.js";
import { namesOf } from "../names.js";
import { badge, failure, hashFor, number, select, stepLink } from "../parts.js";
import { offerFork } from "./fork.js";
import { frameAt } from "./frame.js";
import { nearbySteps, stepDetails } from "./inspector.js";
import { Recording } from "./recording.js";
import { Tables } from "./tables.js";
import { transport } from "./transport.js";

// Browsers refuse to change the address many times a second.
const ADDRESS_MS = 150;

/** @param {string | null} text @param {number} seats @returns {Viewpoint} */
function viewpointOf(text, seats) {
  if (!text || text === "all") return "all";
  // A link that names no seat of this match shows the least, not the most.
  return /^\d+$/.test(text) && Number(text) < seats ? Number(text) : "spectator";
}

/** Run `work` for each call, but only once more for all those that come while it runs. @param {() => Promise<void>} work */
function coalesced(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted;) {
      isWanted = false;
      await work();
    }
    isRunning = false;
  };
}

/** @param {Recording} recording @param {Wire.Annulment} [annulment] */
function title({ stream, created: { game, seats, teams, rated, origin }, finished }, annulment) {
  return [
    h("h1", null, seatsOf({ game, seats, teams })),
    badge(titleOf(game), "gold"),
    statusOf({ reason: finished?.reason ?? null, rated }, annulment),
    h("code", { class: "muted" }, stream),
    origin && h("span", null, "Forked from ", stepLink(origin.stream, origin.version)),
    !finished && h("a", { href: `${GATEWAY}#/match/${stream}` }, "Open in the game"),
  ];
}

/**
 * @param {HTMLElement} root @param {import("../parts.js").Visit} visit
 * @param {Record<"buttons" | "done", import("../../ui/dom.js").Child> & {annulment?: Wire.Annulment}} actions
 *   What operators can do, and have done.
 */
export async function replayPage(root, { client, subject: stream, query, signal }, actions) {
  const recording = new Recording(client, stream);
  const notice = root.appendChild(h("p", { class: "muted replay-notice", role: "status" }));
  await recording.catchUp(signal, (count) => render(notice, `Read ${number(count)} steps…`));
  if (signal.aborted) return;
  const { seats, game, rules } = recording.created;
  const [view, content, nameOf] = await Promise.all([
    loadGameView(versionOf(game, rules)),
    client.get(`/v1/matches/${stream}/content`),
    namesOf([...seats, ...recording.records.map(({ actor }) => actor)], { game, seats }),
    useStylesheet(new URL("replay.css", import.meta.url)),
  ]);
  if (signal.aborted) return;

  let version = 1;
  let viewpoint = viewpointOf(query.get("as"), seats.length);
  let addressTimer = 0;
  const seatName = (/** @type {number} */ seat) => `Seat ${seat}: ${nameOf(seats[seat])}`;
  const hash = () =>
    hashFor("match", stream, { at: String(version), as: viewpoint === "all" ? "" : String(viewpoint) });
  const watching = watchersTable(stream, content, seats, nameOf);
  const tables = new Tables(view, watching);
  const controls = transport(recording, scrub);
  const heading = h("div", { class: "row replay-title" });
  const steps = h("ol", { class: "replay-steps", "aria-label": "Steps" });
  const details = h("div", { class: "replay-details" }, h("p", { class: "muted" }, "Reading the step…"));
  const announcer = h("p", { class: "visually-hidden", role: "status" });
  const stage = h("div", { class: "replay-stage" }, tables.element, h("aside", { class: "panel" }, steps, details));
  const follow = h("input", { type: "checkbox", onchange: () => follow.checked && go(Infinity) });
  const following = h("label", { class: "console-tick" }, follow, "Follow live");
  const seatChoices = seats.map((_, seat) => /** @type {[string, string]} */ ([String(seat), seatName(seat)]));
  const chooser = select(
    "as",
    [["all", "Everything"], ["spectator", "A spectator"], ...seatChoices],
    String(viewpoint),
  );

  const draw = coalesced(async () => {
    const [at, as] = [version, viewpoint];
    try {
      const frame = await frameAt(recording, at, as);
      if (signal.aborted || as !== viewpoint) return;
      tables.show(frame.tables);
      render(steps, nearbySteps(recording, at, as, nameOf, scrub));
      render(details, stepDetails(frame, as, nameOf, watching.named));
      announcer.textContent = steps.querySelector("[aria-current]")?.textContent ?? "";
    } catch (error) {
      tables.show([]);
      render(details, failure(error));
    }
    stage.ariaBusy = String(at !== version);
  });

  /** @param {number} target */
  function go(target) {
    version = Math.min(Math.max(target, 1), recording.records.length);
    controls.show(version);
    stage.ariaBusy = "true";
    render(notice);
    clearTimeout(addressTimer);
    const address = location.hash;
    addressTimer = setTimeout(() => address === location.hash && history.replaceState(null, "", hash()), ADDRESS_MS);
    draw();
  }

  /** @param {number} target */
  function scrub(target) {
    if (target < recording.records.length) follow.checked = false;
    go(target);
  }

  function showHeading() {
    render(heading, title(recording, actions.annulment), actions.buttons);
    following.hidden = recording.finished !== null;
  }

  async function copyLink() {
    const link = new URL(hash(), location.href).href;
    try {
      await navigator.clipboard.writeText(link);
      render(notice, `Copied the link to step ${version}.`);
    } catch {
      render(notice, "Copy this link: ", h("a", { href: link }, link));
    }
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const hasOwnUse = event.target instanceof Element && event.target.closest("select, dialog, pre, .replay-tables");
    if (!by || hasOwnUse || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    scrub(version + by * (event.shiftKey ? 10 : 1));
  }

  const report = (/** @type {unknown} */ error) => render(notice, failure(error));
  const catchUp = coalesced(async () => {
    await recording.catchUp(signal).catch(report);
    await namesOf(recording.records.map(({ actor }) => actor)).catch(report);
    if (signal.aborted) return;
    showHeading();
    if (follow.checked) return go(Infinity);
    controls.show(version);
    render(steps, nearbySteps(recording, version, viewpoint, nameOf, scrub));
  });

  chooser.addEventListener("change", () => ((viewpoint = viewpointOf(chooser.value, seats.length)), go(version)));
  addEventListener("keydown", onKey, { signal });
  const after = recording.records.length;
  const unsubscribe = recording.finished
    ? null
    : client.subscribe(stream, { after, onUpdate: catchUp, onError: report });
  signal.addEventListener("abort", () => (unsubscribe?.(), tables.show([]), clearTimeout(addressTimer)));

  const tools = h(
    "div",
    { class: "row" },
    h("label", { class: "console-tick" }, "See as", chooser),
    following,
    h("button", { class: "button", onclick: copyLink }, "Copy link"),
    h("button", { class: "button", onclick: () => offerFork(root, client, recording, version, nameOf) }, "Fork"),
  );
  render(
    root,
    heading,
    actions.done,
    h("div", { class: "panel replay-controls" }, controls.element, tools),
    notice,
    stage,
    announcer,
  );
  showHeading();
  const linked = Number.parseInt(query.get("at") ?? "");
  follow.checked = Number.isNaN(linked) && !recording.finished;
  go(Number.isNaN(linked) ? (follow.checked ? Infinity : 1) : linked);
  if (linked > after) render(notice, `This match has no step ${linked}, so this is its last.`);
  controls.slider.focus({ preventScroll: true });
}
