"""One gesture is one action, for controls that did nothing to ask for it."""

import pytest
from playwright.async_api import expect

from tests.support.slips import slip

CONTROLS = """async () => {
  const { askFirst, h, render } = await import("/ui/helpers.js");
  const root = h("div", { class: "row" });
  const control = (name, then, repeats) => h("button",
    { class: "button", "data-key": name, "data-repeats": repeats,
      onclick: () => (done.push(name), then?.()) }, name);
  const draw = (rows = 3) => render(root,
    control("Buy"), control("Next door"),
    control("Sell", async () => done.push(await askFirst("Sell it?", "It is rare.", "Sell it"))),
    rows ? control("Fewer", () => draw(rows - 1), true) : control("Other", null, true),
    h("label", null, h("input", { type: "checkbox" }), "Rated"), h("p", null, "selectable"));
  window.done = [];
  window.redraw = draw;
  draw();
  document.querySelector("main").replaceChildren(root);
}"""


async def controls(open_page):
    page = await open_page("/#/account")
    await expect(page.get_by_role("heading").first).to_be_visible()
    await page.evaluate(CONTROLS)
    return page, lambda name: page.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize("touch", [False, True])
async def test_a_second_press_does_nothing_unless_the_same_stepper_is_still_there(open_page, touch):
    page, button = await controls(open_page)
    await slip(button("Buy"), 300, presses=3, touch=touch)
    await slip(button("Fewer"), 100, presses=5, touch=touch)
    await slip(page.get_by_text("Rated"), 100, touch=touch)
    await expect(page.get_by_label("Rated")).to_be_checked()
    assert await page.evaluate("done") == ["Buy", "Fewer", "Fewer", "Fewer"]


async def test_quick_play_and_a_later_click_work_and_a_held_key_presses_once(open_page):
    page, button = await controls(open_page)
    boxes = [await button(name).bounding_box() for name in ("Buy", "Next door")]
    for box in boxes * 2:
        await page.mouse.click(box["x"] + 20, box["y"] + 20)
    await button("Next door").click()
    assert await page.evaluate("done.splice(0)") == ["Buy", "Next door", "Buy", "Next door", "Next door"]
    await page.get_by_text("selectable").dblclick()
    assert await page.evaluate("getSelection().toString().trim()") == "selectable"

    for name in ("Fewer", "Sell"):
        await button(name).focus()
        for _ in range(5):
            await page.keyboard.down("Enter")
        await page.keyboard.up("Enter")
    await expect(button("Back")).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("alertdialog")).to_have_count(0)
    await button("Sell").click()
    await button("Sell it").click()
    assert await page.evaluate("done") == ["Fewer", "Fewer", "Fewer", "Sell", False, "Sell", True]


async def test_a_click_counts_although_its_control_is_drawn_again_under_it_unless_it_has_changed(open_page):
    page, button = await controls(open_page)
    for name, label in (("Buy", "Buy"), ("Next door", "Dearer now")):
        await button(name).hover()
        await page.mouse.down()
        await page.evaluate("redraw()")
        await button(name).evaluate("(button, label) => (button.textContent = label)", label)
        await page.mouse.up()
    assert await page.evaluate("done") == ["Buy"]
