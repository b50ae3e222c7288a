import pytest
from playwright.async_api import expect

RIVAL = "player.0.rival"


@pytest.fixture
def open_battle(bus, open_page, new_player):
    async def open_(motion="reduce", **setup):
        login = await new_player()
        stream = await bus.create_match("army", [login.account.actor, RIVAL], setup=setup, seed=7)
        return await open_page(f"/#/match/{stream}", login=login, motion=motion), stream

    return open_


def button(page, name):
    return page.locator(".army").get_by_role("button", name=name, exact=True)


def recruit(*units):
    return {"type": "recruit", "units": list(units)}


async def test_an_army_is_recruited_ordered_and_played_to_its_end_by_clicking(bus, open_battle):
    page, stream = await open_battle("no-preference", budget=300)
    await expect(button(page, "To battle")).to_be_disabled()
    for name in ("Add 5 Infantry", "Add 1 Knight", "One Infantry fewer", "Move Knight forward"):
        await button(page, name).click()
    await expect(page.get_by_text("110 of 300 left")).to_be_visible()
    await expect(button(page, "Add 5 Archer")).to_be_disabled()

    await bus.send(stream, recruit("mage", "infantry"), actor=RIVAL)
    await expect(page.get_by_text("An army waits in the mist")).to_be_visible()
    await expect(page.locator("[data-unit^=B]")).to_have_count(0)
    await expect(button(page, "Move Knight forward")).to_be_focused()
    await button(page, "Fill with Archer").click()
    await button(page, "To battle").click()
    await button(page, "Step").click()

    await expect(page.get_by_role("list", name="The blows of turn 1")).to_contain_text(
        "A1 strikes B1 \u221240"
    )
    assert (await bus.read(stream))[2].command == recruit("knight", *["infantry"] * 4, "archer", "archer")
    await bus.send(stream, {"type": "undo"}, actor=RIVAL)
    await expect(page.get_by_role("img", name="Mage B1: 100 of 100 HP")).to_be_visible()
    await button(page, "Play out").click()
    await expect(page.get_by_role("group", name="Army B")).to_have_text("Destroyed")
    await expect(button(page, "Step")).to_have_count(0)
    assert (await bus.read(stream))[-1].events[-1]["ranks"] == [1, 2]


@pytest.mark.parametrize(
    ("formation", "ranks", "rows"),
    [
        ("column", [0, 1, 2, 3], [0] * 4),
        ("three_wide", [0, 0, 0, 1], [0, 1, 2, 0]),
        ("wall", [0] * 4, [0, 1, 2, 3]),
    ],
)
async def test_each_formation_is_drawn_as_it_stands(bus, open_battle, formation, ranks, rows):
    page, stream = await open_battle(formation=formation)
    await button(page, "Random army").click()
    await bus.send(stream, recruit(*["infantry"] * 4), actor=RIVAL)
    await expect(button(page, "Step")).to_be_visible()

    for army, away in (("A", -1), ("B", 1)):
        boxes = [await page.locator(f"[data-unit={army}{number}]").bounding_box() for number in range(1, 5)]
        for places, expected in (
            ([away * box["x"] for box in boxes], ranks),
            ([box["y"] for box in boxes], rows),
        ):
            assert [sorted(set(places)).index(place) for place in places] == expected


async def test_the_largest_army_is_recruited_and_stepped_by_keyboard(bus, open_battle):
    page, stream = await open_battle(formation="three_wide", budget=10_000)
    await bus.send(stream, recruit(*["infantry"] * 400), actor=RIVAL)
    for key in ("add-infantry-Fill", "muster", "step"):
        await page.locator(f"[data-key={key}]").press("Enter")
    await expect(page.locator(".army-title")).to_contain_text("Turn 1")
    await page.keyboard.press("Enter")

    await expect(page.locator(".army-title")).to_contain_text("Turn 2")
    await expect(page.locator(".army-unit")).to_have_count(800)
    assert await page.evaluate("document.documentElement.scrollWidth") == 1280
    await page.locator("[data-unit=A400]").scroll_into_view_if_needed()
    await expect(page.locator("[data-unit=A400]")).to_be_in_viewport()
