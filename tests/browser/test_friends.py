import re
import secrets

import pytest
from playwright.async_api import expect

from tests.browser.test_benchmark_requests import recorded
from tests.support.actions import check_audit, do_action, open_console
from tests.support.browser import button
from tests.support.screens import check_screen

A_MATCH = re.compile("#/match/")
MARKUP = "<img src=x> & good luck"


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


async def write(chat, text):
    await chat.get_by_label("Your message").fill(text)
    await chat.get_by_label("Your message").press("Enter")
    await expect(chat.get_by_label("Your message")).to_have_value("")


async def test_two_people_become_friends_chat_challenge_report_and_block(open_page, new_player, site):
    ann_name, bob_name = (f"{name} {secrets.token_hex(2)}" for name in ("Ann", "Bob"))
    logins = [await new_player(name) for name in (ann_name, bob_name)]
    ann, bob = [await open_page(login=login) for login in logins]
    await region(ann, "Friends").get_by_role("link", name="Add a friend").click()
    await ann.get_by_label("Their name or link").fill(bob_name.lower())
    await button(ann, "Send a request").click()
    await expect(region(ann, "Waiting for an answer")).to_contain_text(bob_name)
    await button(bob.get_by_role("complementary", name="A friend request"), "Accept").click()
    await expect(region(ann, "Your friends")).to_contain_text(f"{bob_name}Online")

    await region(ann, "Your friends").get_by_role("link", name="Chat").click()
    await write(with_bob := region(ann, f"Chat with {bob_name}"), MARKUP)
    await bob.get_by_role("complementary", name="A new message").get_by_role("link", name="Read").click()
    await expect(with_ann := region(bob, f"Chat with {ann_name}")).to_contain_text(MARKUP)
    await write(with_ann, "Shall we play?")
    await expect(with_bob).to_contain_text("Shall we play?")
    await check_screen(ann, "friends")

    await button(ann, "Challenge").click()
    await button(ann.get_by_role("dialog"), "ElementarClash").click()
    await button(ann, "Send the challenge").click()
    await bob.get_by_role("link", name="See the challenge").click()
    await button(bob, "Accept").click()
    for page in (ann, bob):
        await expect(page).to_have_url(A_MATCH)
    await write(region(bob, "Chat"), "You play like a turnip")
    await expect(region(ann, "Chat")).to_contain_text("turnip")
    await check_screen(ann, "match-chat")

    spectator = await open_page("/#/account", login=await new_player())
    requests = recorded(spectator)
    await spectator.goto(ann.url)
    await expect(spectator.locator("[data-version]")).to_be_visible()
    await expect(region(spectator, "Chat")).to_have_count(0)

    await button(ann, f"Options for {bob_name}'s message").click()
    await button(ann, "Report this message").click()
    await ann.get_by_label(f"Block {bob_name} too").check()
    await button(ann, "Report").click()
    await expect(region(ann, "Chat")).not_to_contain_text("turnip")
    await write(region(bob, "Chat"), "Can you hear me?")
    await expect(region(bob, "Chat")).to_contain_text("Can you hear me?")
    await write(region(ann, "Chat"), "Your move")
    await expect(region(ann, "Chat")).to_contain_text("Your move")
    await expect(region(ann, "Chat")).not_to_contain_text("hear me")
    assert [each for each in requests if re.search("chat|signals|social|friends", each)] == []

    await bob.goto("/#/friends")
    await expect(region(bob, "Your friends")).to_contain_text("no friends")
    await ann.goto("/#/friends")
    await expect(region(ann, "Blocked and muted")).to_contain_text(bob_name)

    await bob.go_back()
    await expect(region(bob, "Chat")).to_contain_text("turnip")
    console = await open_console(open_page, site, "support", "reports")
    await expect(report := console.get_by_role("article", name=f"A report of {bob_name}")).to_contain_text(
        "turnip"
    )
    await check_screen(console, "reports")
    await do_action(
        console,
        "Uphold",
        {"Hours of silence": 2},
        will="silenced for 2 hours",
        did="is upheld",
        within=report,
    )
    await expect(region(bob, "Chat")).to_contain_text("A moderator has silenced you")
    await expect(region(bob, "Chat")).not_to_contain_text("turnip")
    await check_audit(site, *(login.account.actor for login in logins))


@pytest.mark.long
async def test_guests_meet_by_a_link_chat_in_a_party_and_a_tournament_and_watch(open_page, new_player, bus):
    logins = [await new_player() for _ in range(3)]
    ann = await open_page("/#/friends", login=logins[0], width=390)
    bob = await open_page(await ann.get_by_label("Your friend link").input_value(), login=logins[1])
    await button(bob, "Send a request").click()
    await button(region(ann, "Requests to you"), "Accept").click()
    await button(ann, "More").click()
    await check_screen(ann, "friend-options")
    await button(ann, "Invite to my party").click()
    await expect(bob.get_by_role("link", name="See the party")).to_be_visible()
    await check_screen(bob, "party-invitation")
    await bob.get_by_role("link", name="See the party").click()
    await button(bob, "Join the party").click()
    await write(region(bob, "Party chat"), "I'm in")
    await ann.goto("/#/lobby")
    await expect(region(ann, "Party chat")).to_contain_text("I'm in")
    await check_screen(ann, "party-chat")
    await button(bob, "Leave the party").click()
    await expect(region(bob, "Party chat")).to_have_count(0)

    cup, actors = f"tournament.0.{secrets.token_hex(4)}", [login.account.actor for login in logins]
    create = {"type": "create_tournament", "terms": {"game": "elementar", "format": "knockout"}}
    assert (await bus.send(cup, create, actor="operator.test")).ok
    for page, actor in zip((ann, bob), actors, strict=False):
        await page.goto(f"/#/tournaments/{cup}")
        await expect(region(page, "Your part")).to_be_visible()
        await expect(region(page, "Entrants' chat")).to_have_count(0)
        assert (await bus.send(cup, {"type": "join_tournament", "as_guest": True}, actor=actor)).ok
    await write(region(ann, "Entrants' chat"), "See you in the final")
    await expect(region(bob, "Entrants' chat")).to_contain_text("See you in the final")
    await check_screen(bob, "tournament-chat")
    assert (await bus.send(cup, {"type": "cancel_tournament", "reason": "done"}, actor="operator.test")).ok

    match = await bus.create_match("elementar", actors[1:])
    await ann.goto("/#/lobby")
    await region(ann, "Friends").get_by_role("link", name="Watch").click()
    await expect(ann).to_have_url(re.compile(match))
    await expect(ann.get_by_text("Watching", exact=True)).to_be_visible()
