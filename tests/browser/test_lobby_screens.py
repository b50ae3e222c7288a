"""The lobby's screens as a stranger meets them, and the slips that must cost nothing."""

import re
import time

import pytest
from playwright.async_api import expect

from runebus_contracts.players import stream_of
from tests.browser.test_lobby import A_MATCH, go_to, region
from tests.support.browser import PASSWORD, button, resign
from tests.support.screens import check_screen

SUBMIT = "dialog .form > .row > .primary"


def banner(page, name):
    return page.get_by_role("complementary", name=name)


async def set_hidden(page, is_hidden):
    await page.evaluate(
        """(value) => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        is_hidden,
    )


async def test_an_invitation_waits_for_both_and_a_rematch_can_be_declined(open_page, new_player):
    host = await open_page(login=await new_player("Hilda"))
    await button(host.get_by_role("article", name="Lowball"), "Invite a friend").click()
    await expect(host.get_by_role("dialog")).to_be_visible()
    await check_screen(host, "invite-dialog", in_sight=[SUBMIT])
    await button(host, "Create the link").click()
    link = await host.get_by_label("Invitation link").input_value()
    await check_screen(host, "lobby-hosting", in_sight=[".shared-link .button"])

    # The host plays something else, and another of their tabs stays where it is.
    other_tab = await host.context.new_page()
    await other_tab.goto("/#/lobby")
    await expect(banner(other_tab, "Your invitation")).to_be_visible()
    await button(host.get_by_role("article", name="Lowball"), "Play against a bot").click()
    await expect(host).to_have_url(A_MATCH)
    await expect(region(other_tab, "In progress")).to_contain_text("against Random bot")
    practice = host.url

    guest = await open_page(link, login=await new_player("Gus"))
    await expect(button(guest, "Accept")).to_be_visible()
    await check_screen(guest, "invitation", in_sight=[".invitation .primary"])
    await button(guest, "Accept").click()
    await expect(guest.get_by_text("Hilda isn't here just now")).to_be_visible()
    await check_screen(guest, "invitation-waiting")
    await expect(host).to_have_title(re.compile("Your friend is waiting"))
    await expect(banner(host, "Your invitation")).to_contain_text("Gus is waiting for you")

    await set_hidden(guest, True)
    await expect(banner(other_tab, "Your invitation")).to_contain_text("Gus came, and isn't there now")
    await go_to(host, "Lobby")
    await button(host, "Take my seat").click()
    await expect(guest).to_have_title(re.compile("Hilda is waiting"))
    await set_hidden(guest, False)
    for page in (host, guest):
        await expect(page).to_have_url(A_MATCH)
    assert guest.url == host.url != practice
    await expect(banner(other_tab, "A match has begun")).to_be_visible()
    assert other_tab.url.endswith("#/lobby")

    await other_tab.goto(link)
    await expect(other_tab.get_by_role("link", name="Open the match")).to_be_visible()
    await other_tab.close()
    latecomer = await open_page(link)
    await expect(latecomer.get_by_role("link", name="Watch the match")).to_be_visible()
    await check_screen(latecomer, "invitation-used")
    await latecomer.get_by_role("link", name="Watch the match").click()
    await expect(latecomer).to_have_url(host.url)

    await resign(guest)
    await go_to(guest, "Lobby")
    await button(host, "Rematch").click()
    await expect(banner(guest, "A rematch")).to_contain_text("Hilda would like a rematch")
    await expect(region(guest, "Past matches")).to_contain_text("Friendly, against Hilda")
    await check_screen(guest, "lobby-rematch", in_sight=["[data-key=decline]"])
    await button(guest, "Decline").click()
    await expect(region(host, "Result")).to_contain_text("Gus declined the rematch")
    await expect(banner(guest, "A rematch")).to_be_hidden()

    await host.goto("/#/ladder/lowball")
    await expect(region(host, "Your standing")).to_contain_text("Wins0")


async def test_the_ladder_says_its_rules_and_stays_true_across_midnight(open_page, new_player, bus):
    login, rival = await new_player("Pauper"), await new_player("Rival")
    debit = {"type": "correct_runes", "direction": "debit", "amount": 9_600, "reason": "a test"}
    assert (await bus.send(stream_of(login.account.actor, "wallet"), debit, actor="operator.test")).ok
    page = await open_page(login=login)
    await button(page.get_by_role("article", name="Card Duel"), "Ladder match").click()
    dialog = page.get_by_role("dialog")
    for text in ("at least 500 runes, and you have 400", "A win gives 30", "75%", "at most 3 times a day"):
        await expect(dialog).to_contain_text(text)
    await expect(dialog).to_contain_text("You need a deck of your own")
    await check_screen(page, "ladder-dialog", in_sight=[SUBMIT])
    await button(dialog, "Join the ladder queue").click()
    await expect(dialog.get_by_role("alert")).to_contain_text("you have 400")
    await button(dialog, "Back").click()

    # The server's clock can't be moved, so its first answer is made that of a day which ends in an hour.
    async def yesterday(route):
        rules = await (await route.fetch()).json()
        today = {"met": {rival.account.actor: 3}, "day_ends": int(time.time() + 3_600) * 1000}
        await route.fulfill(json=rules | today)

    await page.route("**/v1/ladders/*", yesterday, times=1)
    await go_to(page, "Ladder")
    await expect(region(page, "How this ladder works")).to_contain_text("you can't meet Rival again")
    await check_screen(page, "ladder")
    await page.evaluate("() => { const now = Date.now; Date.now = () => now() + 3_600_000 }")
    await expect(region(page, "How this ladder works")).not_to_contain_text("Rival")


@pytest.mark.long
async def test_a_newcomer_is_offered_a_guided_match_with_their_own_deck(open_page, new_player, bus):
    page = await open_page(login=(login := await new_player()))
    card = page.get_by_role("article", name="Card Duel")
    await expect(card.locator(".primary")).to_have_text("Learn to play")
    await check_screen(page, "lobby")
    for game, name in (("ElementarClash", "custom-dialog"), ("Card Duel", "custom-duel-dialog")):
        await button(page.get_by_role("article", name=game), "Custom game").click()
        await expect(page.get_by_role("dialog")).to_contain_text("(for beginners)")
        await expect(page.get_by_role("dialog")).not_to_contain_text(re.compile("stake|loot", re.IGNORECASE))
        await check_screen(page, name, in_sight=[SUBMIT])
        await button(page, "Back").click()
    await button(card, "Learn to play").click()
    await expect(page).to_have_url(A_MATCH)
    async for record in bus.follow(stream_of(login.account.actor, "profile"), after=0):
        if record.command["type"] == "play_bot":
            assert record.command["deck"] == "starter"
            break


async def test_a_login_that_has_ended_shows_the_form_and_then_the_page_that_was_asked_for(
    open_page, new_player
):
    for name in (None, "Wanderer"):
        page = await open_page("/#/account", login=await new_player(name))
        await expect(page.get_by_role("heading").first).to_be_visible()
        await check_screen(page, f"account-{name or 'guest'}")
        await page.evaluate(
            """() => {
                const login = JSON.parse(localStorage["runebus.login"]);
                localStorage["runebus.login"] = JSON.stringify({ ...login, token: "x", refresh_token: "x" });
            }"""
        )
        await page.goto("/?again#/ladder")
        await expect(page.get_by_role("heading", name="Your login has ended")).to_be_visible()
        await page.reload()
        await expect(page.get_by_role("alert").first).to_contain_text(
            "Nothing is lost" if name else "a guest"
        )
        await check_screen(page, f"login-ended-{name or 'guest'}")
        if name:
            await region(page, "Log in").get_by_label("Password").fill(PASSWORD)
        await button(page, "Log in" if name else "Play as a new guest").click()
        await expect(page.get_by_role("heading", name="The ladder")).to_be_visible()
        assert all("401" in error for error in page.errors)
        page.errors.clear()
