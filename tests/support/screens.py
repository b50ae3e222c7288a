"""Checks a screen as a stranger meets it: on a laptop and on a phone, and through axe-core."""

import os
from functools import cache
from pathlib import Path

from tests.support.node import npm_modules

# It names a folder for a screenshot of each screen at each width.
SETTING = "SCREENSHOTS"
SIZES = ({"width": 1280, "height": 800}, {"width": 390, "height": 844})
LEAST_TEXT_PX = 12

FAULTS = """async ([least, inSight]) => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const finite = document.getAnimations().filter((each) => each.effect.getComputedTiming().endTime < 5000);
  await Promise.allSettled(finite.map((each) => each.finished));
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  const faults = violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.slice(0, 4).map((at) => `${id} at ${at.target}: ${at.failureSummary}`));

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.push(`the page scrolls sideways, to ${scrollWidth} px`);
  for (const dialog of document.querySelectorAll("dialog[open]")) {
    if (dialog.scrollWidth > dialog.clientWidth) faults.push("the dialog scrolls sideways");
  }

  const tiny = new Map();
  for (const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
    const { data, parentElement: element } = texts.currentNode;
    const box = element.getBoundingClientRect();
    const isShown = box.width > 1 && element.checkVisibility({ visibilityProperty: true });
    if (!data.trim() || !isShown) continue;
    const drawn = element.getScreenCTM?.();
    // Text that wraps has no one width, so its block tells how far it is scaled.
    let block = element;
    while (!drawn && getComputedStyle(block).display === "inline") block = block.parentElement;
    const shrunk = (block.getBoundingClientRect().width + 1) / block.offsetWidth;
    const scale = drawn ? Math.hypot(drawn.a, drawn.b) : shrunk;
    const size = parseFloat(getComputedStyle(element).fontSize) * (drawn ? scale : Math.min(scale, 1));
    const name = [element.localName, ...element.classList].join(".");
    if (size < least - 0.05) tiny.set(name, `${name} "${data.slice(0, 20)}" is ${size.toFixed(1)} px high`);
  }

  for (const selector of inSight) {
    const box = document.querySelector(selector)?.getBoundingClientRect();
    const isIn = box?.width && box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight + 1;
    if (!isIn || box.right > innerWidth + 1) faults.push(`${selector} is off the screen`);
  }
  return [...faults, ...tiny.values()];
}"""


@cache
def _axe():
    return (npm_modules() / "axe-core/axe.min.js").read_text()


async def check_screen(page, name, *, in_sight=()):
    """Fails on a serious violation, sideways scrolling or tiny text, at either width.

    `in_sight` has CSS selectors for what must be on the screen without scrolling.
    """
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(f"() => {{ {_axe()} }}")
    before, faults = page.viewport_size, []
    for size in SIZES:
        await page.set_viewport_size(size)
        if in_sight:
            await page.evaluate("scrollTo(0, 0)")
        found = await page.evaluate(FAULTS, [LEAST_TEXT_PX, list(in_sight)])
        faults += [f"{name} at {size['width']} px: {fault}" for fault in found]
        if folder := os.environ.get(SETTING):
            await page.screenshot(path=Path(folder) / f"{name}-{size['width']}.png")
            if await page.evaluate("document.documentElement.scrollHeight > innerHeight + 100"):
                await page.screenshot(path=Path(folder) / f"{name}-{size['width']}-whole.png", full_page=True)
    await page.set_viewport_size(before)
    assert not faults, "\n".join(faults)
