import re

from playwright.async_api import expect

from tests.support.browser import button
from tests.support.screens import check_screen

DESERT = ["D" * 10] * 10
# Side by side, the warrior hits the shaman for 15 and the archer for 11.
SKIRMISH = {
    "factions": ["fire", "earth"],
    "board": DESERT,
    "random_events": False,
    "units": [
        {"id": "F1", "type": "inferno_warrior", "at": [0, 0]},
        {"id": "F2", "type": "flame_archer", "at": [1, 1]},
        {"id": "E2", "type": "terra_shaman", "at": [2, 0]},
    ],
}


def cell(page, x, y):
    return page.locator(f'[data-cell="{x},{y}"]')


def holding(page, unit):
    return page.get_by_role("gridcell", name=f" {unit},")


async def skirmish(open_page, new_player, bus):
    ann, bob = await new_player(), await new_player()
    stream = await bus.create_match("elementar", [ann.account.actor, bob.account.actor], setup=SKIRMISH)
    return await open_page(f"/#/match/{stream}", login=ann), stream, bob.account.actor


async def test_a_first_move_against_a_bot_is_three_clicks_away(open_page):
    page = await open_page()
    await button(page.get_by_role("article", name="ElementarClash"), "Play against a bot").click()
    await page.get_by_role("gridcell", selected=True).click()
    await page.get_by_role("gridcell", name="move here").first.click()
    await expect(page.get_by_role("log")).to_contain_text("moves from")
    await button(page, "End turn").click()
    await expect(page.locator(".ec-heading")).to_contain_text("Your turnRound 2")


async def test_the_guide_follows_a_newcomers_first_turn(open_page):
    page = await open_page()
    await button(page.get_by_role("article", name="ElementarClash"), "Learn to play").click()
    guide = page.get_by_role("region", name="Guide")
    for words in ("The round pieces are yours", "a cell with a dot"):
        await button(guide, "Next").click()
        await expect(guide).to_contain_text(words)
    await check_screen(page, "elementar-guide", in_sight=["[data-key=end]"])
    await page.get_by_role("gridcell", name="move here").first.click()
    await expect(guide).to_contain_text("Undo takes anything back")
    await button(page, "Hint").click()
    await expect(page.get_by_role("status", name="Hint")).to_contain_text(re.compile("Hint: (Move|End) "))


async def test_a_battle_is_played_to_its_end_by_clicking_across_a_reload(open_page, new_player, bus):
    page, stream, bob = await skirmish(open_page, new_player, bus)
    await cell(page, 1, 0).click()
    await expect(holding(page, "F1")).to_have_attribute("data-cell", "1,0")
    await button(page, "Undo").click()
    await expect(holding(page, "F1")).to_have_attribute("data-cell", "0,0")
    await page.reload()
    await expect(page.get_by_role("log")).to_contain_text("Undone: Inferno warrior F1 moves")
    await button(page, "Redo").click()
    await expect(holding(page, "F1")).to_have_attribute("data-cell", "1,0")

    breakdown = page.get_by_role("region", name="Damage breakdown")
    await cell(page, 2, 0).click()
    steps = ["Base attack+15", "Faction factor+4", "Synergy+1", "Defence\N{MINUS SIGN}5", "Damage15"]
    await expect(breakdown.get_by_role("row")).to_have_text(steps)

    hp = 75
    while hp:
        for unit, damage in (("F1", 15), ("F2", 11)):
            if hp:
                await holding(page, unit).click()
                await cell(page, 2, 0).click()
                hp = max(0, hp - damage)
                await expect(breakdown).to_contain_text(f"Leaves {hp} of" if hp else "A killing blow")
                await button(page, "Attack").click()
                await expect(page.get_by_role("log")).to_contain_text(f"leaving {hp} HP")
        if hp:
            await button(page, "End turn").click()
            await expect(page.locator(".ec-heading")).to_contain_text("Earth to move")
            await bus.send(stream, {"type": "end_turn"}, actor=bob)
            await expect(page.locator(".ec-heading")).to_contain_text("Your turn")
    await expect(page.get_by_role("region", name="Result")).to_contain_text("only faction left, Fire")
    await check_screen(page, "elementar-result")


async def test_a_turn_is_played_by_keyboard_alone(open_page, new_player, bus):
    page, _, _ = await skirmish(open_page, new_player, bus)
    await expect(holding(page, "F1")).to_be_visible()

    async def tab_to(target):
        for _ in range(20):
            await page.keyboard.press("Tab")
            if await target.evaluate("target => target === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {target}")

    await tab_to(holding(page, "F1"))
    for key in ("ArrowRight", "Enter"):
        await page.keyboard.press(key)
    await expect(holding(page, "F1")).to_have_attribute("data-cell", "1,0")
    for key in ("ArrowRight", "Enter", "Escape", "Space", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("gridcell", name="E2, 60 HP")).to_be_focused()
    await tab_to(button(page, "End turn"))
    await page.keyboard.press("Enter")
    await expect(page.locator(".ec-heading")).to_contain_text("Earth to move")
    await expect(button(page, "End turn")).to_be_focused()


async def test_a_spectator_is_offered_nothing_and_catches_up_after_a_lost_socket(open_page, new_player, bus):
    ann, bob = [(await new_player()).account.actor for _ in range(2)]
    stream = await bus.create_match("elementar", [ann, bob], setup=SKIRMISH)
    page = await open_page("/#/account", motion="no-preference")
    sockets, is_online = [], True

    async def relay(socket):
        if is_online:
            sockets.append((socket, socket.connect_to_server()))
        else:
            await socket.close()

    await page.route_web_socket("**/v1/socket", relay)
    await page.goto(f"/?again#/match/{stream}")
    await expect(page.get_by_text("Watching")).to_be_visible()
    await expect(page.get_by_role("main").get_by_role("button")).to_have_text(["Rules"])

    is_online = False
    await sockets[0][0].close()
    await bus.send(stream, {"type": "move", "unit": "F1", "to": [1, 0]}, actor=ann)
    await bus.send(stream, {"type": "attack", "unit": "F1", "target": "E2"}, actor=ann)
    await expect(page.get_by_text("Reconnecting")).to_be_visible()
    is_online = True
    await expect(page.get_by_role("gridcell", name="E2, 60 HP")).to_be_visible()
    await expect(page.get_by_role("log").get_by_text("F1 moves from")).to_have_count(1)
    await expect(page.get_by_text("Reconnecting")).to_be_hidden()


async def test_the_board_says_why_not_and_warns_of_a_rebirth_and_of_a_fatal_turn(open_page, new_player, bus):
    login, fire, earth = await new_player(), "player.0.fire", "player.0.earth"
    setup = {
        "factions": ["water", "fire", "earth"],
        "board": ["LFDDDDDDDD", *DESERT[1:]],
        "random_events": False,
        "units": [
            {"id": "W2", "type": "frost_mage", "at": [0, 0]},
            {"id": "F3", "type": "phoenix", "at": [0, 2]},
            {"id": "F2", "type": "flame_archer", "at": [3, 0]},
            {"id": "E1", "type": "stone_golem", "at": [9, 9]},
        ],
    }
    water = login.account.actor
    stream = await bus.create_match("elementar", [water, fire, earth], setup=setup)

    async def play_rounds(count, *moves):
        for _ in range(count):
            for move in moves:
                await bus.send(stream, move, actor=water)
            for actor in (water, fire, earth):
                await bus.send(stream, {"type": "end_turn"}, actor=actor)

    # The mage hits the phoenix for 12, and the lava takes 5 of its own 60 in each turn.
    await play_rounds(6, {"type": "attack", "unit": "W2", "target": "F3"})
    page = await open_page(f"/#/match/{stream}", login=login)
    await expect(page.get_by_role("list", name="Seats")).to_contain_text("Water")
    await cell(page, 3, 0).click()
    sight = "No line of sight: the forest at (1, 0) hides Flame archer F2 from Frost mage W2."
    await expect(page.locator(".ec-note")).to_have_text(sight)
    await check_screen(page, "elementar-why-not", in_sight=["[data-key=end]", "[data-key=undo]", ".ec-board"])
    await page.locator(".ec-inspection").get_by_text("Ignore cover").hover()
    await expect(page.get_by_role("tooltip")).to_contain_text("ignore the defence that forest gives")
    await cell(page, 0, 2).click()
    await expect(page.locator(".ec-breakdown")).to_contain_text("It falls, and rises again with 40 HP.")
    await check_screen(page, "elementar-aiming", in_sight=["[data-key=attack]"])

    await play_rounds(5)
    await expect(holding(page, "W2")).to_have_accessible_name(re.compile("W2, 5 HP"))
    await expect(page.locator(".ec-heading")).to_contain_text("Your turnRound 12")
    await button(page, "End turn").click()
    await expect(page.get_by_role("alertdialog")).to_contain_text("The land will kill all your units")
    await button(page, "Play it anyway").click()
    await expect(page.locator(".match-notes")).to_contain_text("You are out")
    await expect(page.get_by_text("Wait for your turn")).to_have_count(0)
    await check_screen(page, "elementar-out")
    await button(page, "Rules").click()
    await expect(page.get_by_role("dialog").get_by_role("img", name="Phoenix")).to_be_visible()
    await check_screen(page, "elementar-rules")
