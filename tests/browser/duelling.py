"""Playing the card duel by clicking."""

from playwright.async_api import expect


def seal_button(page):
    return page.get_by_role("button", name="Seal plan")


def slot(page, seat, number):
    return page.locator(f'.duel-slot[data-at="{seat}:{number}"]')


def held(page, name):
    return page.get_by_role("group", name="Your hand").get_by_role("button", name=f"{name},")


def answer(page, name):
    return page.locator(".duel-question").get_by_role("button", name=name, disabled=False)


async def commit(page, control):
    """Click what sends a move, and wait for the table that follows."""
    version = await page.locator(".duel-table").get_attribute("data-version")
    await control.click()
    await expect(page.locator(".duel-table")).not_to_have_attribute("data-version", version)


async def attack_with_all(page):
    await order_attacks(page)
    await commit(page, seal_button(page))


async def order_attacks(page):
    """Summon a creature if there is one, and give every unit a light attack if it has one."""
    creatures = page.get_by_role("button", name="Creature").and_(page.locator(".playable"))
    if await creatures.count():
        await creatures.first.click()
        await commit(page, page.locator(".duel-slot.answer").first)
    idle = await page.locator(".duel-slot.idle").evaluate_all("slots => slots.map(slot => slot.dataset.at)")
    for at in idle:
        unit = page.locator(f'.duel-slot[data-at="{at}"]')
        if await unit.get_attribute("aria-pressed") == "false":
            await unit.click()
        if await answer(page, "Light").count():
            await answer(page, "Light").click()
            # The first target has the focus.
            if await page.locator(".duel-slot.answer").count():
                await page.keyboard.press("Enter")


async def wait_for_turn(page):
    """False once the duel is over."""
    await expect(seal_button(page).or_(page.get_by_text("The duel is over"))).to_be_visible()
    return await seal_button(page).is_visible()
