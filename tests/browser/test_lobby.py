import json
import re

import httpx
import pytest
from playwright.async_api import expect

from tests.support.browser import PASSWORD, ask_for_match, button, resign
from tests.support.gateway import bearer
from tests.support.screens import check_screen
from tests.support.waiting import eventually

MARKUP = "<img src=x onerror=alert(1)>"
A_MATCH = re.compile("#/match/")


def region(page, name):
    return page.get_by_role("region", name=name)


async def go_to(page, name):
    await page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()


async def test_an_invitation_seats_two_browsers_and_a_rematch_seats_them_again(open_page, new_player):
    host = await open_page(login=await new_player(MARKUP))
    choices = {"Factions: player 1": "air", "Factions: player 2": "water"}
    await ask_for_match(host, "ElementarClash", "Invite a friend", "Create the link", **choices)
    link = await host.get_by_label("Invitation link").input_value()
    await host.reload()
    await expect(host.get_by_label("Invitation link")).to_have_value(link)

    guest = await open_page(link)
    await expect(guest.get_by_text(f"{MARKUP} invites you")).to_be_visible()
    await button(guest, "Accept").click()
    for page in (host, guest):
        await expect(page.get_by_role("list", name="Seats")).to_contain_text(MARKUP)
        await expect(page.get_by_role("log")).to_contain_text("Air v Water")
    first = host.url
    assert guest.url == first

    await resign(host)
    await expect(guest.get_by_role("log")).to_contain_text(f"{MARKUP} resigns")
    await expect(region(guest, "Result")).to_contain_text("Victory")
    await button(host, "Rematch").click()
    await expect(region(guest, "Result")).to_contain_text(f"{MARKUP} would like a rematch")
    await button(guest, "Rematch").click()
    for page in (host, guest):
        await expect(page).not_to_have_url(first)
    assert guest.url == host.url

    await go_to(guest, "Lobby")
    await expect(region(guest, "In progress")).to_contain_text(f"against {MARKUP}")
    await expect(region(guest, "Past matches")).to_contain_text("Win")
    await guest.goto(link)
    await expect(guest.get_by_text("Every seat is taken")).to_be_visible()


@pytest.mark.long
async def test_a_ladder_match_can_be_watched_and_puts_its_winner_on_the_leaderboard(
    open_page, new_player, site
):
    name = "<b>Bo</b>"
    login = await new_player(name)
    winner, loser = await open_page(login=login), await open_page()
    for page in (winner, loser):
        await ask_for_match(page, "Lowball", "Ladder match", "Join the ladder queue")
    await expect(loser).to_have_url(A_MATCH)
    watcher = await open_page()
    await region(watcher, "Watch live").get_by_role("link", name=name).click()
    for round in (1, 2):
        for page in (winner, loser):
            await button(page, f"Number {round}").click()
        for page in (winner, loser):
            await expect(page.get_by_role("group", name="The table")).to_contain_text(f'"round": {round + 1}')
    await resign(loser)
    await expect(region(watcher, "Result")).to_contain_text(f"{name} wins")
    await expect(region(winner, "Result")).to_contain_text("+30 trophies")

    board = f"{site.url}/v1/leaderboards/lowball"
    await eventually(lambda: httpx.get(board, headers=bearer(login)).json()["leaderboard"]["own"])
    await winner.goto("/#/ladder/lowball")
    await expect(region(winner, "Your standing")).to_contain_text("Trophies30")
    await expect(region(winner, "Leaderboard").get_by_role("row", name=name)).to_have_text(f"1{name} You30")
    await expect(region(winner, "Achievements").get_by_role("link", name="Earned")).to_have_count(1)


async def test_leaving_a_ladder_match_at_once_is_no_contest_and_the_leaver_is_told_to_wait(open_page):
    stayer, leaver = await open_page(), await open_page()
    for page in (stayer, leaver):
        await ask_for_match(page, "Lowball", "Ladder match", "Join the ladder queue")
    await button(leaver, "Resign").click()
    await expect(leaver.get_by_role("dialog")).to_contain_text("will be no contest")
    await button(leaver.get_by_role("dialog"), "Resign").click()
    for page in (stayer, leaver):
        await expect(region(page, "Result")).to_contain_text("No contest")
    await expect(region(leaver, "Result")).to_contain_text("can join a ladder again in")
    await expect(region(stayer, "Result")).not_to_contain_text("trophies")
    await go_to(stayer, "Lobby")
    await expect(region(stayer, "Past matches")).to_contain_text("No contest")


async def test_a_game_with_no_view_of_its_own_is_played_to_its_end(open_page):
    page = await open_page()
    await button(page.get_by_role("article", name="Lowball"), "Play against a bot").click()
    for round in range(1, 6):
        await expect(page.get_by_role("group", name="The table")).to_contain_text(f'"round": {round}')
        await button(page, f"Number {round}").click()
    await expect(region(page, "Result")).to_contain_text("Decided by score.")
    await expect(page.get_by_role("log")).to_contain_text("Bid made: Random bot, number")
    await expect(page.get_by_role("log")).to_contain_text("v Random bot")


async def test_the_generic_view_fills_a_template_within_its_limits(open_page):
    page = await open_page("/#/account")
    options = [
        {"value": "cat", "label": "Cat", "cost": 2, "group": None},
        {"value": "red", "label": "Red", "cost": 0, "group": "flag"},
        {"value": "blue", "label": "Blue", "cost": 0, "group": "flag"},
    ]
    template = {"command": {"type": "muster", "units": []}, "field": "units", "options": options}
    update = {"moves": [], "templates": [{**template, "fewest": 1, "most": 9, "budget": 5}]}
    await page.evaluate(
        """async update => {
            const root = document.body.appendChild(document.createElement("div"));
            const send = (command) => (document.body.dataset.sent = JSON.stringify(command));
            const table = (await import("/ui/games.js")).watchersTable("", null, [], String);
            (await import("/ui/generic.js")).mount(root, { ...table, send, readOnly: false }).show(update);
        }""",
        update,
    )
    await expect(button(page, "Muster")).to_be_disabled()
    for name in ("Cat (2)", "Red", "Cat (2)"):
        await button(page, name).click()
    for name in ("Cat (2)", "Blue"):
        await expect(button(page, name)).to_be_disabled()
    for name in ("Remove Red", "Blue", "Muster"):
        await button(page, name).click()
    sent = json.loads(await page.locator("body").get_attribute("data-sent"))
    assert sent == {"type": "muster", "units": ["cat", "cat", "blue"]}


async def test_a_refused_request_says_why_and_a_ticket_can_be_cancelled(open_page):
    page = await open_page()
    twice = {"Factions: player 1": "air", "Factions: player 2": "air"}
    await ask_for_match(page, "ElementarClash", "Custom game", "Start", **twice)
    await expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("air is given twice")
    await button(page, "Back").click()
    await ask_for_match(page, "Card Duel", "Ladder match", "Join the ladder queue")
    await expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("needs a named account")
    await button(page, "Back").click()
    await ask_for_match(page, "Lowball", "Casual match", "Find a match")
    await expect(page.get_by_text("Looking for an opponent")).to_be_visible()
    await expect(button(page.get_by_role("article", name="Lowball"), "Casual match")).to_be_disabled()
    await check_screen(page, "ticket", in_sight=["[data-key=cancel]"])
    await button(page, "Cancel").click()
    await expect(page.get_by_text("Looking for an opponent")).to_be_hidden()


async def test_a_guest_keeps_their_match_through_naming_logging_out_and_logging_in(open_page):
    page = await open_page()
    await button(page.get_by_role("article", name="Lowball"), "Play against a bot").click()
    await expect(page).to_have_url(A_MATCH)

    async def submit(action, password=PASSWORD):
        await region(page, action).get_by_label("Name").fill("Wren")
        await region(page, action).get_by_label("Password").fill(password)
        await button(page, action).click()

    await page.locator("#account").click()
    await submit("Create account")
    await expect(region(page, "In progress")).to_contain_text("Lowball")
    await page.get_by_role("link", name="Wren").click()
    await page.get_by_label("Current password").fill(PASSWORD)
    await page.get_by_label("New password").fill("battery staple")
    await button(page, "Change password").click()
    await expect(region(page, "In progress")).to_contain_text("Lowball")
    await page.get_by_role("link", name="Wren").click()
    await button(page, "Log out").click()
    await submit("Log in")
    await expect(region(page, "Log in").get_by_role("alert")).to_contain_text("password")
    assert "401" in page.errors.pop()
    await submit("Log in", "battery staple")
    await expect(region(page, "In progress")).to_contain_text("Lowball")
