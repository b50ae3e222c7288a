// One gesture is one action. After a click or a tap on a control, its spot takes no other for a moment, whatever has
// appeared there. A held key presses once. A control with `data-repeats`, such as a stepper, takes every press.

const SLIP_MS = 350;
// How far the second press of one gesture strays from the first.
const [MOUSE_PX, FINGER_PX] = [10, 20];
const CONTROLS = 'a[href], button, summary, label, input, canvas, svg, [role="button"], [tabindex]:not([tabindex="-1"]), [role][tabindex]';
const TEXT_FIELDS = 'textarea, select, [contenteditable], input:not([type="checkbox"], [type="radio"], [type="submit"], [type="button"])';

/** The click whose gesture may not be over. @type {{x: number, y: number, at: number, reach: number, repeats: unknown} | null} */
let last = null;
/** @type {unknown} */
let heldOn = null;
let [isSlip, reach] = [false, MOUSE_PX];

// It lies over the spot, so nothing there looks ready to be pressed, and a tool that drives the page waits for it to go.
const cover = Object.assign(document.createElement("div"), { popover: "manual" });
cover.style.cssText = "margin: 0; padding: 0; border: 0; background: none; cursor: pointer; touch-action: manipulation";
const changes = new MutationObserver(placeCover);
/** @type {Animation | undefined} */
let timer;

/** Plain text isn't one, so a double click still selects a word. @param {unknown} target */
function isControl(target) {
  if (!(target instanceof Element) || target.closest(`${TEXT_FIELDS}, [aria-disabled="true"]`)) return false;
  return target.closest(CONTROLS) !== null || target.matches("dialog") || getComputedStyle(target).cursor === "pointer";
}

/** Which repeating control this is, if it is one. One that was drawn again is known by its key. @param {unknown} target */
function repeater(target) {
  const control = target instanceof Element ? target.closest("[data-repeats]") : null;
  return control?.getAttribute("data-key") ?? control;
}

/** @param {unknown} target @param {unknown} earlier */
const isSameRepeater = (target, earlier) => earlier !== null && repeater(target) === earlier;

function placeCover() {
  if (!last || timer?.playState !== "running") return;
  const beneath = document.elementsFromPoint(last.x, last.y).find((element) => element !== cover);
  if (isSameRepeater(beneath, last.repeats)) return cover.remove();
  // Nothing outside a modal dialog can be hit.
  const parent = beneath?.closest("dialog:modal") ?? [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
  const size = `${2 * last.reach + 2}px`;
  Object.assign(cover.style, { inset: `${last.y - last.reach - 1}px auto auto ${last.x - last.reach - 1}px`, width: size, height: size });
  if (cover.parentElement !== parent) parent.append(cover);
  if (!cover.matches(":popover-open")) cover.showPopover();
}

/** @param {MouseEvent} click @param {unknown} repeats */
function guardSpot({ clientX: x, clientY: y, timeStamp: at }, repeats) {
  last = { x, y, at, reach, repeats };
  // An animation keeps real time, even where the page's timers are held back.
  timer?.cancel();
  timer = new Animation(new KeyframeEffect(null, null, SLIP_MS + 20));
  timer.onfinish = () => (changes.disconnect(), cover.remove());
  timer.play();
  changes.observe(document.body, { childList: true, subtree: true, attributeFilter: ["open"] });
}

/** @param {Event} event */
function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @template {keyof WindowEventMap} Type @param {Type} type @param {(event: WindowEventMap[Type]) => unknown} act */
const on = (type, act) => addEventListener(type, act, true);

// It goes by when the press was made, not by when a busy page got round to it.
on("pointerdown", (press) => {
  const isSoon = last !== null && press.timeStamp - last.at < SLIP_MS;
  const isNear = last !== null && Math.max(Math.abs(press.clientX - last.x), Math.abs(press.clientY - last.y)) <= last.reach;
  isSlip = press.target === cover || (isSoon && isNear && !isSameRepeater(press.target, last?.repeats));
  reach = press.pointerType === "mouse" ? MOUSE_PX : FINGER_PX;
  if (isSlip) drop(press);
});
for (const type of /** @type {const} */ (["mousedown", "pointerup", "mouseup"])) on(type, (event) => isSlip && drop(event));
on("pointercancel", () => (isSlip = false));
on("click", (click) => {
  // The keyboard's clicks, and a script's, have no count and no spot.
  if (!click.detail) return;
  if (isSlip) drop(click);
  if (isSlip || isControl(click.target)) guardSpot(click, isSlip ? null : repeater(click.target));
  if (isSlip) placeCover();
  isSlip = false;
});
addEventListener("click", placeCover);

// An update may draw a control again while it is held down, and a browser then drops the click.
/** @param {unknown} target */
const keyed = (target) => (target instanceof Element ? target.closest("[data-key]") : null);
/** @type {Element | null} */
let pressed = null;
on("mousedown", ({ target, button }) => (pressed = button === 0 ? keyed(target) : null));
on("mouseup", (release) => {
  const [was, heir] = [pressed, keyed(release.target)];
  pressed = null;
  if (!was || was.isConnected || !heir || heir.matches(":disabled")) return;
  const isSame = heir.getAttribute("data-key") === was.getAttribute("data-key") && heir.textContent === was.textContent;
  if (isSame) heir.dispatchEvent(new MouseEvent("click", release));
});

on("keydown", (event) => {
  const { key, target } = event;
  if (!event.repeat) heldOn = repeater(target);
  const presses = key === "Enter" ? !(target instanceof Element && target.closest("textarea, [contenteditable]")) : key === " " && isControl(target);
  if (event.repeat && presses && !isSameRepeater(target, heldOn)) drop(event);
});
