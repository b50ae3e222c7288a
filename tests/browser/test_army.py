import pytest
from playwright.async_api import expect

from tests.support.screens import check_screen

RIVAL = "player.0.rival"


@pytest.fixture
def open_battle(bus, open_page, new_player):
    async def open_(motion="reduce", turn_seconds=None, **setup):
        login = await new_player()
        stream = await bus.create_match(
            "army", [login.account.actor, RIVAL], setup=setup, seed=7, turn_seconds=turn_seconds
        )
        return await open_page(f"/#/match/{stream}", login=login, motion=motion), stream

    return open_


def button(page, name):
    return page.locator(".army").get_by_role("button", name=name, exact=True)


def recruit(*units):
    return {"type": "recruit", "units": list(units)}


@pytest.mark.long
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
        "Knight A1 strikes Mage B1 \u221240"
    )
    assert (await bus.read(stream))[2].command == recruit("knight", *["infantry"] * 4, "archer", "archer")
    await bus.send(stream, {"type": "undo"}, actor=RIVAL)
    await expect(page.get_by_role("img", name="Mage B1: 100 of 100 HP")).to_be_visible()
    await button(page, "Play out").click()
    await expect(page.get_by_role("group", name="Army B")).to_have_text("Destroyed")
    await expect(button(page, "Step")).to_have_count(0)
    assert (await bus.read(stream))[-1].events[-1]["ranks"] == [1, 2]


@pytest.mark.long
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
    await button(page, "To battle").click()
    await bus.send(stream, recruit(*["infantry"] * 4), actor=RIVAL)
    await expect(button(page, "Step")).to_be_enabled()

    for army, away in (("A", -1), ("B", 1)):
        boxes = [await page.locator(f"[data-unit={army}{number}]").bounding_box() for number in range(1, 5)]
        for places, expected in (
            ([away * box["x"] for box in boxes], ranks),
            ([box["y"] for box in boxes], rows),
        ):
            assert [sorted(set(places)).index(place) for place in places] == expected
    await button(page, "Step").click()
    await expect(page.locator(".army-blows")).to_be_visible()
    await check_screen(page, f"army-{formation}", in_sight=["[data-key=step]", "[data-key=undo]"])


@pytest.mark.long
async def test_the_largest_army_is_recruited_and_stepped_by_keyboard(bus, open_battle):
    page, stream = await open_battle(formation="three_wide", budget=10_000)
    await bus.send(stream, recruit(*["infantry"] * 400), actor=RIVAL)
    for key in ("add-infantry-Fill", "muster", "step"):
        await page.locator(f"[data-key={key}][aria-disabled=false]").press("Enter")
    await expect(page.locator(".army-title")).to_contain_text("Turn 1")
    await page.keyboard.press("Enter")

    await expect(page.locator(".army-title")).to_contain_text("Turn 2")
    await expect(page.locator(".army-unit")).to_have_count(800)
    assert await page.evaluate("document.documentElement.scrollWidth") == 1280
    await page.locator("[data-unit=A400]").scroll_into_view_if_needed()
    await expect(page.locator("[data-unit=A400]")).to_be_in_viewport()


async def test_recruiting_explains_itself_and_no_slip_loses_the_draft(bus, open_battle):
    page, stream = await open_battle(budget=300)
    tip = page.get_by_role("tooltip")
    await button(page, "To battle").hover(force=True)
    await expect(tip).to_contain_text("An army needs at least one unit")
    for name in ("Add 1 Knight", "Add 1 Healer"):
        await button(page, name).click()
    await page.reload()
    await expect(page.get_by_text("135 of 300 left")).to_be_visible()
    await check_screen(page, "army-recruiting", in_sight=[".army-purse", "[data-key=undo]"])

    await button(page, "Add 5 Archer").hover(force=True)
    await expect(tip).to_have_text("The army would cost 415, and the budget is 300.")
    await page.get_by_text("Defence", exact=True).first.hover()
    await expect(tip).to_contain_text("taken off each blow or shot at it, up to 90")
    for name, question in (("Clear", "Dismiss the whole army?"), ("To battle", "You can still spend 135")):
        await button(page, name).click()
        await expect(page.get_by_role("alertdialog")).to_contain_text(question)
        await page.get_by_role("button", name="Back", exact=True).click()
    await button(page, "Fill at random").click()
    await button(page, "To battle").click()

    await button(page, "Step").hover(force=True)
    await expect(tip).to_have_text("The battle begins when both armies are recruited.")
    units = (await bus.read(stream))[1].command["units"]
    assert units[:2] == ["knight", "healer"]
    assert len(units) > 2
    await page.get_by_role("group", name="Army A").focus()
    for _ in range(2):
        await page.keyboard.press("ArrowLeft")
    await expect(tip).to_contain_text("Healer A2")


async def test_a_draft_goes_to_battle_when_the_time_for_recruiting_runs_out(bus, open_battle):
    page, stream = await open_battle(turn_seconds=600)
    for name in ("Add 1 Mage", "Add 5 Archer"):
        await button(page, name).click()
    due = (await bus.read(stream))[0].events[-1]["due"]

    await page.clock.set_fixed_time(due / 1000 - 1)

    await expect(page.get_by_text("Your army waits for the enemy.")).to_be_visible()
    units = (await bus.read(stream))[1].command["units"]
    assert units[:6] == ["mage", *["archer"] * 5]
    assert len(units) > 6


async def test_a_play_out_in_many_pieces_counts_all_who_fell_and_says_why_it_ended(bus, open_battle):
    page, stream = await open_battle(formation="three_wide", budget=5_000)
    await bus.send(stream, recruit(*["infantry"] * 200), actor=RIVAL)
    for name in ("Fill with Knight", "Add 1 Archer", "To battle", "Play out"):
        await button(page, name).click()
    await expect(page.locator(".match-result")).to_contain_text("last unit fell in turn")

    records = await bus.read(stream)
    fallen = [sum(len(event.get("fallen", ())) for event in record.events) for record in records]
    assert sum(map(bool, fallen)) > 1
    await expect(page.locator(".army-account")).to_contain_text(f"{sum(fallen)} units fell")
    await check_screen(page, "army-result")
    await page.get_by_role("button", name="Rules").click()
    await expect(page.get_by_role("dialog").get_by_role("img")).to_have_count(2)
    await check_screen(page, "army-rules")


async def test_a_newcomer_who_follows_the_guide_wins(open_page):
    page = await open_page()
    await page.get_by_role("article", name="Army Battle").get_by_role("button", name="Learn to play").click()
    guide = page.get_by_role("region", name="Guide")
    for words, name in (("Knights", "Add 5 Knight"), ("Archers", "Fill with Archer"), ("ready", "To battle")):
        await guide.get_by_role("button", name="Next").click()
        await expect(guide).to_contain_text(words)
        await button(page, name).click()
    await expect(guide).to_contain_text("Press Step")
    await button(page, "Play out").click()
    await expect(page.get_by_role("region", name="Result")).to_contain_text("Militia bot's last unit fell")
