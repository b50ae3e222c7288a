import pytest
from playwright.async_api import expect

from tests.support.browser import resign

STEP = {"type": "step", "length": 1}


@pytest.mark.long
async def test_a_bot_takes_over_from_a_partner_and_only_the_one_who_stayed_wins(bus, open_page, new_player):
    logins = [await new_player(name) for name in ("Leaver", "Stayer")]
    seats = [logins[0].account.actor, "bob", logins[1].account.actor, "dan"]
    stream = await bus.create_match("relay", seats, setup={"goal": 3})
    leaver, stayer, watcher = [
        await open_page(f"/#/match/{stream}", login=each) for each in (*logins, await new_player())
    ]

    await leaver.get_by_role("button", name="Resign").click()
    await expect(leaver.get_by_role("dialog")).to_contain_text("A bot takes over")
    await leaver.keyboard.press("Escape")
    await resign(leaver)
    await expect(stayer.get_by_role("list", name="Team A")).to_contain_text("Leaver Left: a bot plays")
    await expect(stayer.get_by_role("log")).to_contain_text("The short bot takes over from Leaver")
    await expect(leaver.get_by_role("button", name="Resign")).to_be_hidden()
    await expect(stayer.get_by_role("list", name="Team B")).to_contain_text("bobTo move")
    for actor in seats[1:3]:
        assert (await bus.send(stream, STEP, actor=actor)).ok

    for page, title in ((stayer, "Victory"), (leaver, "Defeat"), (watcher, "Team A wins")):
        result = page.get_by_role("region", name="Result")
        await expect(result.get_by_role("heading")).to_have_text(title)
        await expect(result).to_contain_text("Stayer wins")


async def test_sixteen_seats_leave_room_for_the_game(bus, open_page, new_player):
    login = await new_player()
    others = [f"a-player-with-a-long-name-{seat}" for seat in range(1, 16)]
    stream = await bus.create_match("relay", [login.account.actor, *others], bank={"seconds": 600})
    await bus.send(stream, {"type": "resign"}, actor=others[2])
    page = await open_page(f"/#/match/{stream}", login=login)

    await expect(page.get_by_role("list", name="Team B").get_by_role("listitem")).to_have_count(8)
    for width in (1280, 390):
        await page.set_viewport_size({"width": width, "height": 800})
        assert (await page.locator(".match-head").bounding_box())["height"] < 400
        assert await page.evaluate("document.documentElement.scrollWidth") <= width
