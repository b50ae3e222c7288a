import re

import pytest
from playwright.async_api import expect

from runebus_contracts.bundles import Bundle
from runebus_contracts.tournaments import CreateTournament, TournamentTerms
from tests.browser.test_friends import region, write
from tests.support.actions import check_audit, do_action, open_console
from tests.support.browser import button
from tests.support.screens import check_screen

A_MATCH = re.compile("#/match/")
CUP = "<i>Spring</i> Cup"


async def race(pages, bus):
    """The first seat adds 1, and the second wins. Returns the winner's page and the loser's."""
    for page in pages.values():
        await expect(page).to_have_url(A_MATCH)
    [created, *_] = await bus.read(page.url.rpartition("/")[2])
    first, second = (pages[actor] for actor in created.events[0]["seats"])
    for page, amount in ((first, 1), (second, 9)):
        await page.get_by_role("group", name="Add").get_by_role("button", name=str(amount)).click()
    await expect(second.get_by_role("heading", name="Victory")).to_be_visible()
    return second, first


async def test_two_people_become_friends_chat_enter_a_knockout_and_play_it_to_its_prize(
    open_page, new_player, bus
):
    prizes = (Bundle({"runes": 500}, {"golden_rune": 1}),)
    terms = TournamentTerms(
        "race", "knockout", CUP, max_entrants=2, fee=100, prizes=prizes, setup={"goal": 10}
    )
    assert (await bus.send(await bus.new_stream("tournament"), CreateTournament(terms))).ok
    logins = [await new_player(name) for name in ("Cup Ann", "Cup Bob")]
    pages = {login.account.actor: await open_page(login=login) for login in logins}
    ann, bob = pages.values()
    await region(ann, "Friends").get_by_role("link", name="Add a friend").click()
    await ann.get_by_label("Their name or link").fill("Cup Bob")
    await button(ann, "Send a request").click()
    await button(bob.get_by_role("complementary", name="A friend request"), "Accept").click()
    await region(ann, "Your friends").get_by_role("link", name="Chat").click()
    await write(region(ann, "Chat with Cup Bob"), "See you in the cup")
    await bob.get_by_role("complementary", name="A new message").get_by_role("link", name="Read").click()
    await expect(region(bob, "Chat with Cup Ann")).to_contain_text("See you in the cup")

    for page in (ann, bob):
        await page.get_by_role("link", name="Tournaments").click()
        await expect(region(page, "Now and next")).to_contain_text("First prize 500 runes and Golden Rune")
    await check_screen(ann, "tournaments")
    for page in (ann, bob):
        await page.get_by_role("link", name=CUP).click()
    await button(ann, "Enter").click()
    await button(ann, "Pay 100 runes").click()
    await expect(region(bob, "Entrants")).to_contain_text("Cup Ann")
    await expect(region(ann, "Your part")).to_contain_text("You are entered")
    await write(region(ann, "Entrants' chat"), "Anyone else?")
    await check_screen(ann, "tournament-open")
    await button(bob, "Enter").click()
    await button(bob, "Pay 100 runes").click()

    winner, loser = await race(pages, bus)
    for page, words in ((winner, "1st, and won 700 runes and Golden Rune."), (loser, "2nd.")):
        await page.get_by_role("link", name="Back to the tournament").click()
        await expect(region(page, "Your part")).to_have_text(f"You finished {words}")
    await expect(region(bob, "Entrants' chat")).to_contain_text("Anyone else?")
    await check_screen(winner, "tournament-won")
    await region(loser, "Bracket").get_by_role("link", name="Replay").click()
    await expect(loser.get_by_role("heading", name="Defeat")).to_be_visible()
    await winner.get_by_role("link", name="Wallet").click()
    await expect(winner.get_by_role("main")).to_contain_text("10,600")


@pytest.mark.long
async def test_an_operator_creates_a_swiss_that_a_guest_follows_and_cancels_it(open_page, site):
    console = await open_console(open_page, site, address="tournaments")
    terms = {"Game": "race", "Name": "Bots' evening", "Bots": 4, "Which bot": "random", "Pause": "1h"}
    await do_action(
        console, "Create a tournament", terms, will="will start when it is full", did="was created"
    )

    guest = await open_page("/#/tournaments")
    await guest.get_by_role("link", name="Bots' evening").click()
    await button(guest, "Enter").click()
    await expect(region(guest, "Your part")).to_contain_text("You are entered")
    await button(guest, "Withdraw").click()
    await expect(region(guest, "Your part")).to_contain_text("Entry is free")
    await console.get_by_role("link", name="Bots' evening").click()
    await do_action(console, "Start the tournament", will="with its 4 entrants", did="has started")
    await expect(region(guest, "Matches").get_by_role("link", name="Replay")).to_have_count(2)
    await check_screen(guest, "tournament-swiss")

    reason = await do_action(console, "Cancel the tournament", will="will be cancelled", did="was cancelled")
    await expect(region(guest, "Your part")).to_contain_text(re.compile(reason, re.IGNORECASE))
    await expect(console.get_by_role("heading", level=1)).to_have_text("Bots' evening")
    await check_screen(console, "console-tournament")
    await check_audit(site, re.search(r"tournament\.\d+\.\w+", guest.url)[0])
