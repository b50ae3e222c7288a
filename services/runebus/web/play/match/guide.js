// Leads a newcomer through a first match, a step at a time.

/** @import * as Wire from "../../client/types.js" */
/** @import { GuideStep } from "../../ui/first-match.js" */

import { h, render } from "../../ui/dom.js";
import { guideProgress, keepGuideProgress, loadGuide } from "../../ui/first-match.js";
import { button } from "../../ui/forms.js";
import { filesOf, titleOf } from "../../ui/games.js";

const HOW_TO_ASK = "Point at anything, or hold a finger on it, to learn what it does.";
const LAST_STEP = { text: "The rest is up to you. Hint suggests a move, and Rules has everything else.", at: "[data-key=hint], [data-key=rules]" };

/** Null unless this is the player's guided match. @param {string} stream @param {Wire.MatchFacts} match */
export async function guideFor(stream, { game, seats, seat, finished }) {
  const progress = guideProgress(game);
  const isAgainstBots = seats.every((actor, each) => each === seat || actor.startsWith("bot."));
  if (!progress || progress.isOver || finished || seat === null || !isAgainstBots) return null;
  if ((progress.stream ?? stream) !== stream) return null;

  const first = { text: `Welcome to ${titleOf(game)}. ${filesOf(game)?.goal ?? ""}\n${HOW_TO_ASK}` };
  /** @type {GuideStep[]} */
  const steps = [first, ...((await loadGuide(game))?.steps ?? []), LAST_STEP];
  const node = h("section", { class: "match-note match-guide", "aria-label": "Guide" });
  const [words, buttons] = [h("p", { role: "status" }), h("div", { class: "row" })];
  render(node, words, buttons);
  // A rule, not a class, since the view replaces its elements as it likes.
  const outline = new CSSStyleSheet();
  document.adoptedStyleSheets.push(outline);
  let [place, isDue] = [progress.step ?? 0, false];
  /** @type {Wire.Update | undefined} */
  let latest;

  function draw() {
    const step = steps[place];
    if (!step || !latest) return;
    isDue ||= step.when?.(latest) ?? true;
    const text = isDue ? step.text : "Play on. The next tip comes when you need it.";
    if (words.textContent === text) return;
    render(words, text);
    const isLast = place === steps.length - 1;
    render(
      buttons,
      h("small", { class: "muted" }, `${place + 1} of ${steps.length}`),
      !isLast && button("skip-guide", "Skip the guide", end),
      button("next-step", isLast ? "Got it" : "Next", next, { primary: isDue && !step.until }),
    );
    outline.replaceSync(isDue && step.at ? `.match :is(${step.at}) { outline: 3px solid var(--cyan); outline-offset: 2px; }` : "");
  }

  /** @param {number} step */
  function goTo(step) {
    [place, isDue] = [step, false];
    if (place >= steps.length) return end();
    keepGuideProgress(game, { stream, step });
    render(words);
    draw();
  }

  function next() {
    goTo(place + 1);
    const at = isDue && steps[place]?.at;
    if (at) document.querySelector(`.match :is(${at})`)?.scrollIntoView({ block: "nearest" });
  }

  function stop() {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== outline);
  }

  function end() {
    place = steps.length;
    keepGuideProgress(game, { isOver: true });
    node.remove();
    stop();
  }

  goTo(place);
  return {
    node,
    stop,
    /** @param {Wire.Update} update */
    show(update) {
      latest = update;
      if (update.match?.finished) end();
      else draw();
    },
    /** @param {Wire.Send["command"]} move */
    onAccepted({ type }) {
      if (isDue && [steps[place]?.until].flat().includes(/** @type {string} */ (type))) goTo(place + 1);
    },
  };
}
