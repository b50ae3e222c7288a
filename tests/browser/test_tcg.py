import asyncio
import re
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from tests.browser.duelling import (
    answer,
    attack_with_all,
    commit,
    held,
    order_attacks,
    seal_button,
    slot,
    wait_for_turn,
)
from tests.support.screens import check_screen

STAKE_WORDS = re.compile(r"\brunes?\b|\bstake|\bloot", re.IGNORECASE)
IN_SIGHT = [".far .duel-life", ".near .duel-life", ".near .deck", "[data-key=seal]", ".duel-held"]
RIVAL = "player.0.rival"
WOLF, TROLL, RUNEBEAR, BEASTMAN, VAGABOND = 106, 1206, 1306, 504, 605
LONGSWORD, BELL, BARRIER, LONE_WOLVES, BOC = 418, 910, 615, 116, 1213


def deck(copies):
    return [{"card": card, "copies": count} for card, count in copies.items()]


BEASTS = deck(dict.fromkeys((WOLF, 206, 306, 606, 706, TROLL, RUNEBEAR), 3))
TRICKS = deck({BEASTMAN: 1} | dict.fromkeys((WOLF, VAGABOND, LONGSWORD, BELL, BARRIER, LONE_WOLVES, BOC), 3))
ARMOURY = deck({VAGABOND: 1} | dict.fromkeys((LONGSWORD, 318, 218, 118, 214, 102, 107), 3))


async def duel(bus, new_player, cards):
    login = await new_player()
    seats = [login.account.actor, RIVAL]
    return login, await bus.create_match("tcg", seats, setup={"decks": [cards, cards]}, seed=1)


async def events_of(bus, stream, kind):
    return [event for record in await bus.read(stream) for event in record.events if event["type"] == kind]


@asynccontextmanager
async def rival_passing(bus, stream):
    async def pass_each_turn():
        async for record in bus.follow(stream):
            if any(event["type"] == "turn_started" and event["seat"] == 1 for event in record.events):
                await bus.send(stream, {"type": "plan"}, actor=RIVAL)

    task = asyncio.create_task(pass_each_turn())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def pass_until(bus, stream, player, last_round):
    """Both seats pass, and so draw, until it is the player's turn in that round."""
    while True:
        seat = (await events_of(bus, stream, "turn_started"))[-1]["seat"]
        if seat == 0 and len(await events_of(bus, stream, "round_started")) >= last_round:
            return
        assert (await bus.send(stream, {"type": "plan"}, actor=(player, RIVAL)[seat])).ok


@pytest.mark.long
async def test_a_duel_is_played_to_its_end_by_clicking_across_a_reload(open_page, new_player, bus):
    login, stream = await duel(bus, new_player, BEASTS)
    page = await open_page(f"/#/match/{stream}", login=login)
    async with rival_passing(bus, stream):
        await wait_for_turn(page)
        await attack_with_all(page)
        await page.reload()
        await expect(page.locator(".duel-side.near .duel-slot.filled")).to_have_count(1)
        while await wait_for_turn(page):
            await attack_with_all(page)

    (finished,) = await events_of(bus, stream, "match_finished")
    assert (finished["reason"], finished["ranks"]) == ("runes", [1, 2])
    await expect(page.locator(".duel-side.far .duel-meter.life")).to_have_text("0 life")
    await expect(page.locator(".duel-panel")).to_contain_text(re.compile(r"Your .* loses \d+ life"))
    await expect(page.get_by_role("region", name="Result")).to_contain_text("Attacks took the last of")
    await expect(page.locator("#page")).not_to_contain_text(STAKE_WORDS)
    await check_screen(page, "tcg-victory")


async def test_gear_picks_counters_and_tributes_are_chosen_on_the_table(open_page, new_player, bus):
    login, stream = await duel(bus, new_player, TRICKS)
    player = login.account.actor
    for this_round, card, place in ((4, WOLF, 0), (5, WOLF, 1), (6, VAGABOND, 3)):
        await pass_until(bus, stream, player, this_round)
        assert (await bus.send(stream, {"type": "summon", "card": card, "slot": place}, actor=player)).ok
    while not (await bus.send(stream, {"type": "place_support", "card": BOC}, actor=RIVAL)).ok:
        assert (await bus.send(stream, {"type": "plan"}, actor=player)).ok
    await pass_until(bus, stream, player, 7)
    page = await open_page(f"/#/match/{stream}", login=login)

    await held(page, "Longsword").click()
    await commit(page, slot(page, 0, 3))
    await expect(slot(page, 0, 3).locator('[data-gear="Longsword"]')).to_be_visible()

    await held(page, "Spirit Calling Bell").click()
    await answer(page, "Play").click()
    await commit(page, answer(page, "Lone Wolf Ashes"))
    assert (await events_of(bus, stream, "card_found"))[0]["card"]["id"] == LONE_WOLVES

    await held(page, "Thops's Barrier").click()
    await commit(page, answer(page, "Destroy Boc the Seamster"))
    await expect(page.locator(".duel-side.far .support")).to_contain_text("None")

    await held(page, "Beastman of Farum Azula").click()
    await answer(page, "Wolf (slot 1)").click()
    await commit(page, slot(page, 0, 1))
    await expect(slot(page, 0, 1)).to_contain_text("Beastman")

    await held(page, "Thops's Barrier").click()
    await answer(page, "Arm").click()
    await slot(page, 0, 3).click()
    await check_screen(page, "tcg-orders")
    await answer(page, "Move").click()
    await slot(page, 0, 4).click()

    await page.reload()
    await expect(slot(page, 0, 3)).to_contain_text("Move→4")
    await page.get_by_role("link", name="Lobby").click()
    await expect(page.locator(".duel")).to_have_count(0)
    await page.go_back()
    await expect(slot(page, 0, 3)).to_contain_text("Move→4")
    await check_screen(page, "tcg-table", in_sight=IN_SIGHT)
    await commit(page, seal_button(page))
    plan = [each for each in await events_of(bus, stream, "plan_made") if each["seat"] == 0][-1]
    assert (plan["orders"], plan["ward"]["card"]) == ([{"slot": 3, "action": "move", "target": 4}], BARRIER)


async def test_a_showdown_is_shown_blow_by_blow_and_can_be_skipped(open_page, new_player, bus):
    login, stream = await duel(bus, new_player, BEASTS)
    await pass_until(bus, stream, login.account.actor, 2)
    page = await open_page(f"/#/match/{stream}", login=login, motion="no-preference")
    await wait_for_turn(page)
    await order_attacks(page)
    # With the clock stopped, the showdown moves only when the test says so.
    await page.clock.install(time=0)
    await page.clock.pause_at(60)
    async with rival_passing(bus, stream):
        await commit(page, seal_button(page))
        caption, life = page.locator(".duel-caption"), page.locator(".duel-side.far .duel-meter.life")
        await expect(caption).to_have_text("The plans are revealed")
        await page.clock.run_for(700)
        await expect(caption).to_contain_text(" uses ")
        await expect(life).to_have_text("2,000 life")
        await page.clock.run_for(400)
        (lost,) = await events_of(bus, stream, "runes_lost")
        await expect(caption).to_contain_text(f"loses {lost['amount']} life")
        await expect(life).to_have_text(f"{lost['life']:,} life")

        await page.get_by_role("button", name="Skip").click()
        await expect(page.locator(".duel-middle")).to_contain_text("Round 3")


async def test_a_spectator_can_read_a_unit_and_has_no_hand_or_orders(open_page, new_player, bus):
    login, stream = await duel(bus, new_player, TRICKS)
    await pass_until(bus, stream, login.account.actor, 4)
    page = await open_page(f"/#/match/{stream}", login=await new_player())
    await expect(slot(page, 0, 2)).to_be_disabled()
    await bus.send(stream, {"type": "summon", "card": WOLF, "slot": 2}, actor=login.account.actor)
    await slot(page, 0, 2).click()
    await expect(page.locator(".duel-panel")).to_contain_text("Tribute as: beast")
    await expect(page.locator(".duel-held, .duel-question").or_(seal_button(page))).to_have_count(0)


async def test_the_last_card_is_marked_and_asked_about_and_the_defeat_says_why(open_page, new_player, bus):
    login, stream = await duel(bus, new_player, ARMOURY)
    player = login.account.actor
    await pass_until(bus, stream, player, 9)
    gear = [entry["card"] for entry in ARMOURY[1:] for _ in range(entry["copies"])]
    for move in [("summon", VAGABOND), *(("equip", card) for card in gear[:-1])]:
        assert (await bus.send(stream, {"type": move[0], "card": move[1], "slot": 2}, actor=player)).ok
    page = await open_page(f"/#/match/{stream}", login=login)

    last = page.locator(".duel-held")
    await expect(last).to_contain_text("Last card")
    await expect(last).not_to_contain_class("playable")
    await last.click()
    await expect(page.locator(".duel-panel")).to_contain_text("you lose at once")
    question = page.get_by_role("alertdialog").or_(page.get_by_role("dialog"))
    await slot(page, 0, 2).click()
    await expect(question).to_contain_text("is your last card")
    await check_screen(page, "tcg-last-card")
    await page.keyboard.press("Escape")
    assert not await events_of(bus, stream, "match_finished")

    await slot(page, 0, 2).click()
    await question.get_by_role("button", name="anyway").click()
    await expect(page.get_by_role("region", name="Result")).to_contain_text(
        "had no card left in deck or hand"
    )
    await check_screen(page, "tcg-defeat")


async def test_a_newcomer_is_guided_and_told_what_things_mean_and_why_not(open_page, new_player, bus):
    login = await new_player()
    seats, setup = [login.account.actor, "bot.squire.1"], {"decks": [TRICKS, "stormveil"]}
    stream = await bus.create_match("tcg", seats, setup=setup, seed=7)
    page = await open_page("/#/rules/tcg", login=login)
    await expect(page.get_by_role("img", name="The table")).to_be_visible()
    await page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth)")
    await check_screen(page, "tcg-rules")
    await page.evaluate("import('/ui/helpers.js').then(({ firstMatch }) => firstMatch({ name: 'tcg' }))")
    await page.goto(f"/#/match/{stream}")
    guide, tip = page.get_by_role("region", name="Guide"), page.get_by_role("tooltip")
    await wait_for_turn(page)
    await expect(page.locator(".match-goal")).to_contain_text("life to 0")
    for _ in range(2):
        await guide.get_by_role("button", name="Next").click()
    await expect(guide).to_contain_text("Choose a raised card")
    await check_screen(page, "tcg-guide")

    await held(page, "Longsword").click()
    await expect(page.locator(".duel-panel")).to_contain_text("Only a Class can be equipped with Longsword")
    await page.locator(".duel-panel .tcg-term", has_text="poise damage").focus()
    await page.keyboard.press("Shift+Tab")
    await expect(tip).to_contain_text("the chance that the move works")
    await check_screen(page, "tcg-why-not-a-card")
    await held(page, "Wolf").locator(".of-defence").hover()
    await expect(tip).to_contain_text("Defence softens")
    await held(page, "Wolf").click()
    await expect(page.locator(".duel-panel")).not_to_contain_text(STAKE_WORDS)
    await commit(page, slot(page, 0, 0))

    await slot(page, 0, 0).click()
    await page.get_by_role("button", name="Light", disabled=True).hover()
    await expect(tip).to_contain_text("Nobody attacks before round 2.")
    await check_screen(page, "tcg-why-not-an-order")
    await answer(page, "Charge").click()
    await commit(page, seal_button(page))
    # The bot's seat plays last in round 1, and first in round 2.
    for _ in range(2):
        assert (await bus.send(stream, {"type": "plan"}, actor=seats[1])).ok
    await expect(guide).to_contain_text("Now attack")
    await slot(page, 0, 0).click()
    await answer(page, "Light").click()
    await slot(page, 1, 4).hover()
    await expect(tip).to_contain_text("can only be aimed at slot 0 or 1")
    await check_screen(page, "tcg-target")

    await page.keyboard.press("Escape")
    await page.get_by_role("button", name="Hint").click()
    await expect(page.get_by_role("status", name="Hint")).to_contain_text(re.compile(r"Hint: \w+ [A-Z]"))
    await expect(page.locator(".hinted").first).to_be_visible()
    await check_screen(page, "tcg-hint")
