// The card duel's table.

/** @import { Update } from "../../wire.js" */
/** @import { Blow } from "./showdown.js" */
/** @import { Message, View } from "./types.js" */

import { backgroundOf, explain, h, prefersStillness, render, useStylesheet } from "../../helpers.js";
import { handOf, sideOf } from "./board.js";
import { panelOf, tally } from "./panel.js";
import { blowsOf, land, sentence, showMarks, windUp } from "./showdown.js";
import { Turn } from "./turn.js";

await useStylesheet(new URL("duel.css", import.meta.url));

/** @type {import("../../helpers.js").GameModule["mount"]} */
export function mount(root, table) {
  root.classList.add("dark-theme");
  const stage = h("div", { class: "duel-stage" }), voice = h("p", { class: "visually-hidden", role: "status" });
  const news = { blows: /** @type {string[]} */ ([]), revealed: /** @type {string[]} */ ([]) };
  /** @type {Turn | undefined} */ let turn;
  /** @type {{view: View, caption: string, skip: () => void} | null} */ let replay = null;
  let version = -1, isSending = false, isStaked = false;
  /** By seat. @type {(string | undefined)[]} */ let mats = [];
  root.replaceChildren(h("div", { class: "duel", onkeydown: putDown }, stage, voice));

  /** @param {KeyboardEvent} event */
  function putDown(event) {
    if (event.key !== "Escape") return;
    if (replay) replay.skip();
    else act(() => turn?.select(null))();
  }

  /** @param {Message} command */
  function send(command) {
    isSending = true;
    const before = version;
    // An accepted move's update may come after its outcome, and until then the moves on offer are stale.
    const release = () => void (version === before && (isSending = false));
    table.send(command).then((outcome) => (!outcome || outcome.error) && release(), release);
  }

  /** A click's handler. The keyboard's focus follows the question. @param {() => void} [deed] */
  function act(deed) {
    return () => {
      if (isSending || replay) return;
      deed?.();
      draw();
      voice.textContent = turn?.question?.text ?? "";
      /** @type {HTMLElement | null} */ (stage.querySelector(".answer"))?.focus();
      // On a phone the panel lies over the table, and the slots in question must come out from under it.
      stage.querySelector('.duel-slot.answer, .duel-slot[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
    };
  }

  /** @param {Turn} turn */
  function middle(turn) {
    const { view, idle } = turn;
    if (replay) {
      // Skip stands away from where Seal plan will be, so that a late click on it seals nothing.
      return [h("button", { type: "button", class: "button", "data-key": "skip", onclick: replay.skip }, "Skip"),
        h("b", {}, "Showdown"), h("span", { class: "duel-caption" }, replay.caption)];
    }
    const left = [`${view.summons} summon${view.summons === 1 ? "" : "s"} left`, view.offerings && `${view.offerings} free tribute`, idle.length && `${idle.length}\u00a0without orders`];
    const waiting = view.ending ? "The duel is over" : view.active === view.seat ? "Your turn" : `${table.nameOfSeat(view.active)} to play`;
    const round = `Both players take a turn, and then their plans play out at once. After round ${table.content.rules.round_limit}, the one with more life wins.`;
    const caution = turn.isOpen && table.cautionFor(turn.plan);
    const seal = h("button", { type: "button", class: "button primary", "data-key": "seal", onclick: act(() => send(turn.plan)) }, "Seal plan");
    return [explain(h("b", {}, `Round ${view.round}`), round), h("span", {}, turn.isOpen ? left.filter(Boolean).join(" · ") : waiting),
      turn.isOpen && explain(seal, "Ends your turn. Your orders stay secret until the showdown, and a unit without one does nothing."),
      caution && h("p", { class: "duel-why" }, caution)];
  }

  function draw() {
    if (!turn) return;
    const view = replay?.view ?? turn.view, scene = { view, turn, table, isStaked, act, mats }, near = view.seat ?? 0;
    const scrolled = stage.querySelector(".duel-hand")?.scrollLeft ?? 0;
    render(stage,
      h("div", { class: `duel-table${replay ? " showdown" : ""}`, dataset: { version: String(version) } },
        sideOf(scene, 1 - near, false), h("div", { class: "duel-middle" }, ...middle(turn)), sideOf(scene, near, true)),
      view.own ? handOf(scene) : null,
      panelOf(scene, news));
    stage.querySelector(".duel-hand")?.scrollTo(scrolled, 0);
  }

  /** @param {Blow[]} blows @param {View} before */
  async function play(blows, before) {
    let isSkipped = false, wake = () => {};
    const pause = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout((wake = () => resolve(null)), isSkipped ? 0 : ms));
    const now = { view: { ...structuredClone(before), active: -1 }, caption: "The plans are revealed", skip: () => ((isSkipped = true), wake()) };
    replay = now;
    news.blows = [];
    draw();
    await pause(600);
    for (const blow of blows) {
      if (isSkipped) break;
      now.caption = blow.title;
      draw();
      windUp(stage, blow);
      await pause(380);
      land(blow, now.view);
      news.blows.push((voice.textContent = now.caption = sentence(blow)));
      draw();
      showMarks(stage, blow);
      await pause(blow.marks.length ? 900 : 300);
    }
    if (replay === now) replay = null;
  }

  return {
    /** @param {Update} update */
    async show(update) {
      replay?.skip();
      replay = null;
      isStaked = update.match?.staked ?? false;
      mats = (update.match?.brought ?? []).map((items) => backgroundOf(items.playmat?.look));
      const before = turn?.view, isNext = update.version === version + 1;
      const blows = blowsOf(update.events, { view: update.view, table, isStaked });
      version = update.version;
      turn ??= new Turn(update.view, send, table.draft);
      const isWatched = !document.hidden && !prefersStillness();
      if (blows?.length && before && isNext && isWatched) {
        turn.focus = null;
        turn.follow({ ...update, view: before, moves: [], templates: [] });
        await play(blows, before);
        if (version !== update.version) return;
      }
      if (blows || !isNext) news.blows = blows?.length === 0 ? ["Nobody acted."] : (blows ?? []).map(sentence);
      if (blows || !isNext) news.revealed = [];
      const shown = update.events.find((event) => event.type === "hand_revealed" && event.cards && event.seat !== update.view.seat);
      if (shown) news.revealed = tally(shown.cards);
      isSending = false;
      turn.follow(table.readOnly ? { ...update, moves: [], templates: [] } : update);
      draw();
      if (!isNext) return;
      for (const { type, who } of update.events) {
        if (type === "unit_summoned" || type === "card_equipped") stage.querySelector(`[data-at="${who.seat}:${who.slot}"]`)?.classList.add("arriving");
      }
    },
    /** @param {Message} move */
    hint(move) {
      const slots = move.type === "plan" ? (move.orders ?? []).map(parseFloat) : [move.slot];
      const seat = move.seat ?? turn?.view.seat;
      const places = [`[data-key="hand:${move.card}"]`, ...slots.map((/** @type {number} */ slot) => `[data-at="${seat}:${slot}"]`)];
      for (const place of stage.querySelectorAll(places.join())) place.classList.add("hinted");
      stage.querySelector(".duel-held.hinted")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    },
    destroy() {
      replay?.skip();
      version = -1;
      root.replaceChildren();
    },
  };
}
